//! Many or broken connections and requests at once.
