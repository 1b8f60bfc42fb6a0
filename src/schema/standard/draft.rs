//! Which keywords count in a schema, going by its `$schema`.

use crate::json::{Lookup, Value};

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Draft {
    Three,
    Four,
    Six,
    Seven,
    Of2019,
    /// Draft 2020-12, plus the keywords that it replaced. A schema that names no known draft is read this way too.
    Newest,
}

const NAMES: [(&str, Draft); 6] = [
    ("draft-03", Draft::Three),
    ("draft-04", Draft::Four),
    ("draft-05", Draft::Four),
    ("draft-06", Draft::Six),
    ("draft-07", Draft::Seven),
    ("2019-09", Draft::Of2019),
];

impl Draft {
    pub fn of(root: Value) -> Self {
        let own = Self::stated_by(root).unwrap_or(Self::Newest);
        // A schema may combine parts from several drafts. Use the newest, so that newer keywords are not ignored.
        root.values().filter_map(Self::stated_by).fold(own, |one, other| if other > one { other } else { one })
    }

    fn stated_by(schema: Value) -> Option<Self> {
        let uri = schema.get("$schema").string()?;
        Some(NAMES.iter().find(|(name, _)| uri.contains(name)).map_or(Self::Newest, |(_, draft)| *draft))
    }

    /// Whether `keyword` counts in this draft. It is `false` only for keywords that belong to other drafts.
    pub fn knows(self, keyword: &str) -> bool {
        match keyword {
            "extends" | "disallow" | "divisibleBy" => self == Self::Three,
            "const" | "contains" | "propertyNames" => self >= Self::Six,
            "if" | "then" | "else" => self >= Self::Seven,
            // Later drafts treat these as annotations.
            "contentEncoding" | "contentMediaType" => self == Self::Seven,
            "$recursiveRef" | "dependentRequired" | "dependentSchemas" | "minContains" | "maxContains" => {
                self >= Self::Of2019
            }
            "unevaluatedItems" | "unevaluatedProperties" => self >= Self::Of2019,
            "$dynamicRef" | "prefixItems" => self == Self::Newest,
            _ => true,
        }
    }
}
