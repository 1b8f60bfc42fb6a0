//! What the labelled cases cannot say about tags: what is left in the content, and what a stream shows.

use llmend::internals::rescue::{Finish, LiveProse, Tool, Toolbox};

use crate::invariants::rescue_resumes;
use crate::{PING, run, tools};

#[test]
fn wrappers_and_end_tokens_leave_the_content() {
    let call = r#"{"name": "ping", "arguments": {}}"#;
    for form in [
        "<acme:tool_call>@</acme:tool_call><end_of_sentence>",
        "[TOOL_REQUEST]@[END_TOOL_REQUEST][e~[",
        "<|message_model|>ping<|content_invoke_tool_json|>@<|end_message|>",
        "<|message_sep|>\n\nfunction call<|role_sep|>\n@",
        "<answer>@</answer></assistant>",
        "[tool_call]@[/tool_call]",
        "<|im_start|>assistant\n<tool_call>@</tool_call><|im_end|>\n<|im_start|>assistant\n",
        "<|eot_id|><|start_header_id|>assistant<|end_header_id|>\n\n@",
        "<s><tool_call>@</tool_call><|pad|><|pad|>",
        "<tool_call>@</tool_c",
        "<|tool_call_start|>@<|tool_call_e",
    ] {
        let found = run(&format!("On it.\n{}", form.replace('@', call)), Finish::Stopped);
        assert_eq!((found.calls().len(), &*found.content), (1, "On it."), "{form}");
    }
}

#[test]
fn a_sentence_about_tokens_keeps_them() {
    let text = "A turn runs from <|im_start|> to <|im_end|>, and <｜Assistant｜> is much the same.";
    assert_eq!(run(text, Finish::Stopped).content, text);
}

#[test]
fn channels_set_reasoning_and_content_apart() {
    for text in [
        " to=self<|message|>Hm.<|eom|><|start|>assistant to=user<|message|>Yes.<|eot|>",
        " to=self<|message|>Hm. to=user<|message|>Yes.",
        "Hm.<|close|>think<|sep|><|open|>response<|sep|>Yes.<|close|>response<|sep|><|close|>message<|sep|>",
    ] {
        let found = run(text, Finish::Stopped);
        assert_eq!((found.reasoning.as_deref(), &*found.content), (Some("Hm."), "Yes."), "{text}");
    }
}

#[test]
fn an_answer_in_html_streams_whatever_the_tools_are_named() {
    let tools = Toolbox::of(["search", "code", "title"].map(|name| Tool::new(name.to_owned(), None)).into());
    let page = "<html>\n<title>Ferries</title>\n<search>\n<input name=\"search\">\n</search>\n<code>ls -l";
    assert_eq!(LiveProse::default().advance(page, &tools), page);
}

#[test]
fn a_quoted_call_stays_in_the_content() {
    let text = format!("<document>\n{PING}\n</document>\nThat is all it says.");
    assert_eq!(LiveProse::default().advance(&text, &tools()), text);
    assert_eq!(run(&text, Finish::Stopped).content, text);
}

#[test]
fn no_chunking_changes_what_a_jumble_of_tags_is() {
    #[rustfmt::skip]
    const PIECES: [&str; 52] = [
        "<example>", "</example>", "<zap>", "</zap>", "<zap op=\"note\">", "<|zap|>", "<|/zap|>", "<div>", "</div>", "<answer>",
        "</answer>", "<tools>", "</tools>", "<tool>", "</tool>", "<tool name=\"ping\"/>", "<tool_calls>", "<tool_call>",
        "</tool_call>", "<name>", "</name>", "<arguments>", "</arguments>", "<note>", "</note>", "<text>", "</text>",
        "<param name=\"text\">", "</param>", "<|message_model|>", "<|function_call|>", "to=self<|message|>", "to=", "[ARGS]",
        "<think>", "</think>", "note", "ping()", "{\"text\": \"é\"}", PING, " ", "\n", "<", "So ",
        "<|im_start|>", "assistant", "<|im_end|>", "[tool_call]", "[/tool_call]", "<invoke name=\"note\">", "</invoke>", "<p>",
    ];
    let tools = tools();
    for seed in 0..50 * std::env::var("LLMEND_SEEDS").map_or(60, |seeds| seeds.parse().unwrap()) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let text = String::from_iter((0..rng.usize(2..12)).map(|_| PIECES[rng.usize(..PIECES.len())]));
        rescue_resumes(&text, &tools, rng.usize(1..4));
    }
}
