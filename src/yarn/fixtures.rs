//! Small configurations for tests.

use super::{Config, PREFIX};

/// A tidy file with these properties. Keys leave out the scheduler's prefix, and values are XML.
pub fn xml(properties: &[(&str, &str)]) -> String {
    let element = |(key, value): &(&str, &str)| {
        format!("  <property><name>{PREFIX}{key}</name><value>{value}</value></property>\n")
    };
    format!("<configuration>\n{}</configuration>\n", properties.iter().map(element).collect::<String>())
}

pub fn config(properties: &[(&str, &str)]) -> Config {
    Config::read(xml(properties), Default::default()).unwrap()
}
