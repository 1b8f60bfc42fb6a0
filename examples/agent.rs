//! An agent loop under Guardrails: `cargo run --example agent`.
//!
//! The model is a script of three faulty replies, so no server is needed. Put your own client in its place.

use llmend::{Action, Guardrails, Reply, Rules, Toolbox};
use serde::Deserialize;
use serde_json::json;

const REPLIES: [&str; 3] = [
    // It answers before it has looked anything up.
    r#"<tool_call>{"name": "answer", "arguments": {"text": "Probably rain."}}</tool_call>"#,
    // It writes its call in Python's syntax, and quotes a number.
    "[get_forecast(city='Oslo', days='2')]",
    // It leaves its keys unquoted.
    r#"<tool_call>{name: "answer", arguments: {text: "Oslo stays dry for two days."}}</tool_call>"#,
];

#[derive(Deserialize)]
struct Forecast {
    city: String,
    days: u8,
}

#[derive(Deserialize)]
struct Answer {
    text: String,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let forecast = json!({
        "type": "object",
        "properties": { "city": { "type": "string" }, "days": { "type": "integer", "minimum": 1, "maximum": 7 } },
        "required": ["city", "days"],
    });
    let answer = json!({ "type": "object", "properties": { "text": { "type": "string" } }, "required": ["text"] });
    let tools = Toolbox::new([("get_forecast", forecast), ("answer", answer)])?;
    let rules = Rules {
        required_steps: vec!["get_forecast".into()],
        terminal_tools: vec!["answer".into()],
        ..Rules::default()
    };
    let mut guard = Guardrails::new(tools, rules)?;

    for content in REPLIES {
        println!("model:  {content}");
        let decision = guard.check(&Reply { content: content.into(), ..Reply::default() });
        // A real loop adds `decision.turn` and `decision.follow_ups` to its history here, and then each tool's result.
        if let Some(exhausted) = decision.exhausted {
            return Err(exhausted.into());
        }
        if decision.action != Action::Execute {
            println!("llmend: {:?}", decision.follow_ups);
        }
        for call in &decision.calls {
            if call.tool == "get_forecast" {
                let Forecast { city, days } = call.arguments()?;
                println!("tool:   no rain in {city} for {days} days");
            } else {
                println!("answer: {}", call.arguments::<Answer>()?.text);
            }
        }
        if guard.record(&decision.calls) {
            return Ok(());
        }
    }
    Err("the model never answered".into())
}

#[test]
fn the_task_ends() {
    main().unwrap();
}
