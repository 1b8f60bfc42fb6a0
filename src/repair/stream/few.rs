//! A list that allocates nothing for one item. Outside a union, a place has one shape and a container one branch.

#[derive(Clone)]
pub enum Few<T> {
    One(T),
    Other(Vec<T>),
}

impl<T> Default for Few<T> {
    fn default() -> Self {
        Self::Other(Vec::new())
    }
}

impl<T> std::ops::Deref for Few<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        match self {
            Self::One(item) => std::slice::from_ref(item),
            Self::Other(items) => items,
        }
    }
}

impl<T: Copy> Few<T> {
    pub fn push(&mut self, item: T) {
        match self {
            Self::One(first) => *self = Self::Other(vec![*first, item]),
            Self::Other(items) if items.is_empty() => *self = Self::One(item),
            Self::Other(items) => items.push(item),
        }
    }
}

impl<T: Copy> FromIterator<T> for Few<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut few = Self::default();
        items.into_iter().for_each(|item| few.push(item));
        few
    }
}
