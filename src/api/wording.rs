/// Rewrites the option names in a message from JavaScript's spelling, which the core uses, to Rust's.
pub fn with_rust_names(message: String) -> String {
    let names = [
        ("pass truncation: \"recover\"", "pass truncation: Some(Truncation::Recover)"),
        ("pass maxRisk: \"lossy\"", "pass max_risk: Some(Risk::Lossy)"),
        ("and maxRisk is", "and max_risk is"),
        ("which maxInputBytes", "which max_input_bytes"),
        ("`terminalTool`", "`terminal_tools`"),
        ("`requiredSteps`", "`required_steps`"),
        ("`prerequisites` or `toolPrerequisites`", "`prerequisites`"),
        ("`toolPrerequisites`", "`prerequisites`"),
    ];
    names.iter().fold(message, |message, (javascript, rust)| message.replacen(javascript, rust, 1))
}
