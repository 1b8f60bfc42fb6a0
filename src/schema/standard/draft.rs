//! Which keywords count in a schema, going by its `$schema`.

use crate::json::{Lookup, Value};

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Draft {
    Three,
    Four,
    Six,
    Seven,
    Of2019,
    /// 2020-12, with the keywords that it replaced. It is also for a schema that names no draft, or an unknown one.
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
        // A schema may be put together from parts of several drafts. The newest counts, so
        // that no part has a keyword that is passed over.
        root.values().filter_map(Self::stated_by).fold(own, |one, other| if other > one { other } else { one })
    }

    fn stated_by(schema: Value) -> Option<Self> {
        let uri = schema.get("$schema").string()?;
        Some(NAMES.iter().find(|(name, _)| uri.contains(name)).map_or(Self::Newest, |(_, draft)| *draft))
    }

    /// `false` for a keyword that only other drafts have.
    pub fn knows(self, keyword: &str) -> bool {
        match keyword {
            "extends" | "disallow" | "divisibleBy" => self == Self::Three,
            "const" | "contains" | "propertyNames" => self >= Self::Six,
            "if" | "then" | "else" => self >= Self::Seven,
            // Later drafts have them as annotations.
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
