//! Typical values of measurements, which a few wild ones do not move.

/// The value that `share` of `values` lie below. `None` when there are none.
pub fn quantile<T: Copy + Into<f64>>(values: impl IntoIterator<Item = T>, share: f64) -> Option<T> {
    let mut values: Vec<T> = values.into_iter().collect();
    let rank = (share * values.len().checked_sub(1)? as f64).round() as usize;
    let order = |a: &T, b: &T| f64::total_cmp(&(*a).into(), &(*b).into());
    Some(*values.select_nth_unstable_by(rank, order).1)
}

/// The middle value, or the mean of the middle two. `None` when there are none.
pub fn median(values: impl IntoIterator<Item = f32>) -> Option<f32> {
    let mut values: Vec<f32> = values.into_iter().collect();
    values.sort_by(f32::total_cmp);
    Some((values.get(values.len() / 2)? + values[(values.len() - 1) / 2]) / 2.0)
}
