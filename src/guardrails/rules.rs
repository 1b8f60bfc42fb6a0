//! What a task demands. It does not change while the task runs.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::Limits;
use crate::json::quoted;

/// A tool that has to succeed before another may run.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct Prerequisite {
    /// Its name.
    pub tool: String,
    /// An argument that has to have had the same value in both calls.
    pub match_arg: Option<String>,
}

/// A prerequisite that a call does not meet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Missing<'p> {
    pub entry: &'p Prerequisite,
    /// As JSON: what the call has for the entry's `match_arg`.
    pub value: Option<String>,
}

/// What a task demands of the model.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Rules {
    /// The tools that have to succeed before a terminal one may run.
    pub required_steps: Vec<String>,
    /// The tools that end the task.
    pub terminal_tools: Vec<String>,
    /// By the tool that has them.
    pub prerequisites: BTreeMap<String, Vec<Prerequisite>>,
    /// How many faults are forgiven.
    pub limits: Limits,
}

impl Rules {
    pub(crate) fn is_terminal(&self, tool: &str) -> bool {
        self.terminal_tools.iter().any(|terminal| terminal == tool)
    }

    #[doc(hidden)]
    pub fn prerequisites_of(&self, tool: &str) -> &[Prerequisite] {
        self.prerequisites.get(tool).map_or(&[], Vec::as_slice)
    }

    /// Whether some prerequisite looks at this argument of this tool.
    pub(crate) fn matches_on(&self, tool: &str, argument: &str) -> bool {
        let mut all = self.prerequisites.values().flatten();
        all.any(|entry| entry.tool == tool && entry.match_arg.as_deref() == Some(argument))
    }

    /// Refuses rules that no model could follow with these tools. The error names the option.
    #[doc(hidden)]
    pub fn verify(&self, tools: &[&str]) -> Result<(), String> {
        let known = |option: &str, name: &String| match tools.contains(&name.as_str()) {
            true => Ok(()),
            false => {
                Err(format!("{option} names {}, which is not among the tools: {}", quoted(name), tools.join(", ")))
            }
        };
        self.terminal_tools.iter().try_for_each(|name| known("`terminalTool`", name))?;
        self.required_steps.iter().try_for_each(|name| known("`requiredSteps`", name))?;
        for (tool, entries) in &self.prerequisites {
            known("`toolPrerequisites`", tool)?;
            let option = format!("`prerequisites` or `toolPrerequisites` of {}", quoted(tool));
            entries.iter().try_for_each(|entry| known(&option, &entry.tool))?;
        }
        match self.required_steps.iter().find(|step| self.is_terminal(step)) {
            Some(step) => Err(format!("`requiredSteps` names {}, which is also a `terminalTool`", quoted(step))),
            None => Ok(()),
        }
    }
}
