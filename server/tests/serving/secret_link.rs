//! A server with no sign-in asks for the secret in its link.
