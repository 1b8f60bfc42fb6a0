//! Reads a call whose tag is the tool's name, as Cline prompts for: `<note><text>hi</text></note>`. The name has to be
//! a declared tool. Since a tool may well be named `search` or `title`, the contents have to look like its arguments
//! too.

use super::header::{self, Header, is_closed_soon};
use super::parameters::{STRAY_TEXT, from_attributes};
use crate::json::Peek;
use crate::rescue::Tool;
use crate::rescue::cursor::Cursor;
use crate::rescue::piece::Body;
use crate::rescue::readers::{Context, Read};
use crate::rescue::roles::{Markup, Role};
use crate::text::tag::Style;

/// If a call ends just before this tag, `previous` is the name of its last tag.
pub fn read<'a>(marker: Cursor<'a>, tag: Markup<'a>, mut context: Context, previous: Option<&str>) -> Peek<Read> {
    let body = marker.moved_to(tag.end);
    // <tool:note> and <functions.note>
    let name = tag.local_name();
    // Loose matching of names is slow, and a page of HTML has many tags, so use it only for names of several words.
    let is_spelt_freely = !tag.is_sure && tag.style == Style::Angle && tag.words().nth(1).is_some();
    let tool = if is_spelt_freely { marker.tools.find(name) } else { marker.tools.exact(name) };
    let follows_call = previous.is_some_and(|previous| marker.tools.exact(previous).is_some());
    let Some(tool) = tool.filter(|_| tag.style != Style::Square) else {
        return if follows_call { unknown_tool(body, &tag, context) } else { Ok(Read::Nothing) };
    };
    let inside = if tag.is_empty { body } else { body.after_blanks()? };
    let child = if tag.is_empty { None } else { inside.tag()? };
    let is_argument = |child: Markup| {
        let is_holder = child.is_sure && matches!(child.role, Role::Arguments | Role::Parameter);
        !child.has_closing_mark && (tool.declares(child.local_name()) || is_holder)
    };
    let has_arguments = child.is_some_and(is_argument);
    // A tool's name may have another use as a tag: <search> is HTML, and <tool_call> is a wrapper.
    let has_other_use =
        tag.is_html() || (tag.is_sure && tag.is_wrapper() && name == tag.name) || tag.tool_name().is_some();
    // <weather><degrees>3</degrees></weather> may be an XML answer, but a tag like <get_weather> is only ever a call.
    let is_one_word = tag.words().nth(1).is_none();
    let has_attributes = tag.attributes().any(|attribute| tool.declares(attribute.key));
    let is_meant = match () {
        _ if has_arguments || follows_call => true,
        _ if has_other_use => false,
        _ if has_attributes => true,
        _ => marker.starts_line() && !(is_one_word && child.is_some_and(|child| !child.is_closing)),
    };
    // "Use the <note><text> tags"
    let is_in_sentence =
        !marker.starts_line() && child.map_or(Ok(false), |child| body.moved_to(child.end).sees(" "))?;
    if !is_meant || is_in_sentence {
        return Ok(Read::Nothing);
    }
    (context.wrapper, context.closer) = (Some(tag.start), None);
    let header = Header { parameters: from_attributes(&tag, Some(tool)).collect(), ..Header::opened_by(tag, name) };
    Ok(match header::read(body, context, header)? {
        Read::Calls(calls, end)
            if is_one_word && previous.is_none() && has_undeclared_key(&calls[0].body, body.text(), tool) =>
        {
            Read::Prose(end)
        }
        Read::Nothing if (has_attributes && !is_one_word && marker.starts_line()) || is_closed_soon(body, &tag)? => {
            context.unreadable(body, Some(name), STRAY_TEXT)?
        }
        read => read,
    })
}

/// Straight after a call in this form, an element with children is a call too, even if it names no declared tool. It is
/// then rejected, which blocks the batch.
fn unknown_tool(mut body: Cursor, tag: &Markup, context: Context) -> Peek<Read> {
    let may_be_tool = !tag.is_html() && !tag.is_sure && tag.role != Role::Answer && tag.words().nth(1).is_some();
    if !may_be_tool || body.after_blanks()?.tag()?.is_none_or(|child| child.is_html() || child.is_wrapper()) {
        return Ok(Read::Nothing);
    }
    body.pass_closer_of(tag)?;
    Ok(context.one(body.at, tag.name, Body::Empty))
}

fn has_undeclared_key(body: &Body, text: &str, tool: &Tool) -> bool {
    match body {
        Body::Text(parameters) => parameters.iter().any(|parameter| !tool.declares(&text[parameter.key.clone()])),
        Body::Json(parsed) => parsed.tree.root().members().any(|member| !tool.declares(&member.key.text())),
        _ => false,
    }
}
