//! Writes properties as people and their tools do: in any order and layout, with repeats, comments and variables.

use std::fmt::Write;

use super::Generator;
use crate::yarn::PREFIX;

impl Generator {
    pub(super) fn spell(&mut self) -> String {
        let mut properties = std::mem::take(&mut self.properties);
        if self.chance(30) {
            self.rng.shuffle(&mut properties);
        }
        let mut xml = String::from(self.pick(&["", "<?xml version=\"1.0\"?>\n", "\u{feff}<!-- managed by hand -->\n"]));
        xml += "<configuration>\n";
        let indent = self.pick(&["  ", "\t", ""]);
        for (index, (key, value)) in properties.iter().enumerate() {
            let name = format!("<name>{PREFIX}{key}</name>");
            let one_line = |value: &str| format!("<property>{name}<value>{value}</value></property>");
            let element = match self.rng.u32(..100) {
                0 => format!("{}\n{}", one_line("old"), one_line(value)),
                1 => format!("{}\n{}", one_line(value), one_line("")),
                2 => format!("<!-- {} -->\n{}", one_line("old"), one_line(value)),
                3 => one_line(&format!("<![CDATA[{value}]]>")),
                4 => format!("<property name=\"{PREFIX}{key}\" value=\"{value}\"/>"),
                5 => format!("<property><value>{value}</value><name>\n  {PREFIX}{key}\n  </name></property>"),
                6 => format!(
                    "<property><name>v{index}</name><value>{value}</value></property>\n{}",
                    one_line(&format!("${{v{index}}}"))
                ),
                7..30 => format!(
                    "<property>\n{indent}{indent}{name}\n{indent}{indent}<value>{value}</value>\n{indent}</property>"
                ),
                _ => one_line(value),
            };
            writeln!(xml, "{indent}{element}").unwrap();
        }
        xml += "</configuration>\n";
        if self.chance(10) { xml.replace('\n', "\r\n") } else { xml }
    }
}
