//! The rules of a task: its required steps, terminal tools, prerequisites and limits. They never change while it runs.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::Limits;
use crate::json::quoted;
use crate::rescue::Toolbox;
use crate::schema::shorten;

/// How many characters of a cycle of prerequisites an error shows.
const QUOTED_CIRCLE: usize = 500;

/// A tool that has to succeed before another may run.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct Prerequisite {
    /// The tool's name.
    pub tool: String,
    /// An argument that must have the same value in both calls, such as `path` for reading a file before editing it.
    pub match_arg: Option<String>,
}

/// A prerequisite that a call does not meet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Missing<'p> {
    pub entry: &'p Prerequisite,
    /// The call's value for the entry's `match_arg`, as JSON.
    pub value: Option<String>,
}

/// What a task demands of the model.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Rules {
    /// The tools that have to succeed before a terminal one may run.
    pub required_steps: Vec<String>,
    /// The tools that end the task. With none, prose ends it, once the required steps are done.
    pub terminal_tools: Vec<String>,
    /// Each tool's prerequisites, keyed by that tool's name.
    pub prerequisites: BTreeMap<String, Vec<Prerequisite>>,
    /// How many faults are allowed.
    pub limits: Limits,
    #[doc(hidden)]
    pub tools: Outline,
    /// Turns steering off: nudges do not say which tool to call next, and a retry may be forced to call any allowed
    /// tool.
    #[doc(hidden)]
    pub skips_steering: bool,
}

/// What steering (see `steer.rs`) needs to know about the task's tools.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "ToolOutline"))]
pub struct Outline {
    pub(super) names: Vec<String>,
    /// The required arguments of the terminal tool, if there is only one such tool.
    pub(super) answer_keys: Vec<String>,
}

impl Rules {
    pub(crate) fn is_terminal(&self, tool: &str) -> bool {
        self.terminal_tools.iter().any(|terminal| terminal == tool)
    }

    /// Whether the model may still need a tool once the steps are done: one that nothing requires, or a prerequisite
    /// that has to be met again for each value of its `match_arg`.
    pub(super) fn has_optional_tools(&self) -> bool {
        let mut needed = BTreeSet::new();
        let mut unvisited = Vec::from_iter(self.required_steps.iter().chain(&self.terminal_tools));
        while let Some(tool) = unvisited.pop() {
            if needed.insert(tool) {
                unvisited.extend(self.prerequisites_of(tool).iter().map(|entry| &entry.tool));
            }
        }
        self.tools.names.iter().any(|tool| !needed.contains(tool))
            || self.prerequisites.values().flatten().any(|entry| entry.match_arg.is_some())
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

    #[doc(hidden)]
    pub fn outline(&self, tools: &Toolbox) -> Outline {
        let terminal = self.terminal_tools.first().filter(|_| self.terminal_tools.len() == 1);
        let answer_keys = terminal.and_then(|name| tools.exact(name)).map(|tool| tool.parameters.required_keys());
        let names = tools.names().into_iter().map(str::to_owned).collect();
        Outline { names, answer_keys: answer_keys.unwrap_or_default() }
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
        if let Some(step) = self.required_steps.iter().find(|step| self.is_terminal(step)) {
            return Err(format!("`requiredSteps` names {}, which is also a `terminalTool`", quoted(step)));
        }
        self.circle().map_or(Ok(()), |circle| {
            let circle = shorten(&Vec::from_iter(circle.into_iter().map(quoted)).join(" needs "), QUOTED_CIRCLE);
            Err(format!("`prerequisites` or `toolPrerequisites` are circular, so none of these could run: {circle}"))
        })
    }

    /// Finds a cycle of tools that each wait for the next, and returns it with the first tool repeated at the end. A
    /// tool waits for its prerequisites, and a terminal tool also waits for the required steps.
    fn circle(&self) -> Option<Vec<&str>> {
        let awaited = |tool: &str| {
            let steps = if self.is_terminal(tool) { &self.required_steps[..] } else { &[] };
            self.prerequisites_of(tool).iter().map(|entry| &entry.tool).chain(steps).map(String::as_str)
        };
        // A depth-first walk, with no recursion. Each entry of `path` has the tools that are still to be tried from it.
        let (mut reached, mut cleared) = (BTreeSet::new(), BTreeSet::new());
        for start in self.prerequisites.keys() {
            let mut path = Vec::from_iter(reached.insert(start.as_str()).then(|| (start.as_str(), awaited(start))));
            while let Some((tool, untried)) = path.last_mut() {
                match untried.find(|next| !cleared.contains(next)) {
                    Some(next) if reached.insert(next) => path.push((next, awaited(next))),
                    Some(next) => {
                        return Some(path.iter().map(|it| it.0).skip_while(|&it| it != next).chain([next]).collect());
                    }
                    None => {
                        cleared.insert(*tool);
                        path.pop();
                    }
                }
            }
        }
        None
    }
}
