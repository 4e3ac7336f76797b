//! Which lines of the input a diagnostic may quote. Reports end up in CI logs, and any argument or
//! variable may be a password.

use ha_transform::{Finding, Rule};

/// A longer line holds several resources, and one of them may be a Secret.
const LONGEST: usize = 200;
/// Keys under which a program is given its settings.
const SETTINGS_KEYS: [&str; 8] = [
    "args",
    "command",
    "env",
    "value",
    "values",
    "data",
    "stringData",
    "httpHeaders",
];
const CREDENTIALS: [&str; 6] = ["passw", "secret", "token", "apikey", "api_key", "://"];

pub(super) fn may_show(line: &str, finding: &Finding) -> bool {
    let content = line.trim().trim_start_matches("- ");
    let field = finding.field.to_string();
    if field.contains(".args[") || field.contains(".command[") {
        let argument = content.trim_matches(['"', '\'']);
        return finding.message.contains(&format!("`{argument}`"));
    }
    let content = content.split(" #").next().unwrap_or_default().trim_end();
    let (key, value) = content.split_once(':').unwrap_or(("", content));
    let value = value.trim();
    let is_harmless = value.is_empty()
        || (key == "name" && !value.contains([':', '=']))
        || (!SETTINGS_KEYS.contains(&key)
            && (value.parse::<u8>().is_ok() || value.parse::<bool>().is_ok()));
    let holds_settings = || {
        let mut keys = content
            .split([' ', '{', '[', ','])
            .filter_map(|word| word.split_once(':'));
        // A chart's values have keys of any name, and what cannot be read may be anything.
        field.starts_with("spec.values")
            || (finding.rule == Rule::UnreadableWorkload && key != "replicas")
            || keys.any(|(key, _)| SETTINGS_KEYS.contains(&key.trim_matches('"')))
    };
    let names_credentials = || {
        let line = line.to_lowercase();
        CREDENTIALS.iter().any(|word| line.contains(word))
    };
    line.len() <= LONGEST && (is_harmless || !(holds_settings() || names_credentials()))
}
