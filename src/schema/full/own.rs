//! Registers `$own` with `jsonschema`, so that it calls back for the keywords that llmend checks itself.

use std::sync::Arc;

use jsonschema::{Keyword, ValidationError, ValidationOptions};

use super::instance::TreeJson;
use crate::json::Value;
use crate::schema::standard::OwnKeyword;

pub type Options = ValidationOptions<'static, Arc<dyn jsonschema::Retrieve>, TreeJson>;

/// One use of `$own`: the indices (`places`) of the checks in `all` that it stands for.
struct Listed {
    all: Arc<[OwnKeyword]>,
    places: Vec<usize>,
}

pub fn with_own_keywords(options: Options, all: Arc<[OwnKeyword]>) -> Options {
    options.with_keyword("$own", move |_, places, _| {
        let places = places.as_array().into_iter().flatten().filter_map(|place| Some(place.as_u64()? as usize));
        Ok(Box::new(Listed { all: Arc::clone(&all), places: places.collect() }))
    })
}

impl Listed {
    fn first_failed(&self, value: Value) -> Option<usize> {
        self.places.iter().copied().find(|&place| !self.all[place].passes(value))
    }
}

impl<'i> Keyword<'i, TreeJson> for Listed {
    fn is_valid(&self, value: Value<'i>) -> bool {
        self.first_failed(value).is_none()
    }

    /// The error's message is the index of the check that failed.
    fn validate(&self, value: Value<'i>) -> Result<(), ValidationError<'i>> {
        self.first_failed(value).map_or(Ok(()), |place| Err(ValidationError::custom(place.to_string())))
    }
}
