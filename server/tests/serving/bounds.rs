//! Large and hostile inputs, and text that reaches a terminal.
