use super::{Change, Cost, Fitter};
use crate::json::{Kind, Value};
use crate::schema::{Branch, Extra};

impl Fitter<'_> {
    pub(super) fn fit_list(&mut self, list: Value, branch: &Branch) -> Cost {
        // Where lists of lists are wanted, [1, 2] could be [[1], [2]] or [[1, 2]].
        let may_wrap = list.len() == 1 || list.children().any(|element| element.kind() == Kind::Array);
        let mut total = Cost::default();
        let (mut len, mut previous_end) = (0, None);
        for element in list.children() {
            let with_comma = previous_end.unwrap_or(element.span().start)..element.span().end;
            previous_end = Some(element.span().end);
            if branch.extra == Extra::Stripped && len >= branch.prefix.len() {
                total += Cost { strips: 1, ..self.patch(with_comma, "", Change::RemoveItem, element) };
                continue;
            }
            let checkpoint = self.checkpoint();
            let mut cost = self.fit_or_reshape(element, branch.item(len), may_wrap);
            len += 1;
            if element.is_cut() && (cost.is_only_unfinished() || (cost.fits() && len > *branch.item_count.end())) {
                self.rewind(checkpoint);
                cost = self.patch(with_comma, "", Change::DropCut, element);
                len -= 1;
            }
            total += cost;
        }
        if !branch.item_count.contains(&len) {
            total += Cost::misfit(list);
        }
        total
    }
}
