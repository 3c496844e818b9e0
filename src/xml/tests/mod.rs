mod editing;
mod encodings;
mod laws;
mod reading;
