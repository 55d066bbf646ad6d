//! A terminal's colours.

/// Text in a terminal style, such as `1;31`, if there is to be `color`.
pub(crate) fn paint(color: bool, style: &str, text: &str) -> String {
    if color {
        format!("\x1b[{style}m{text}\x1b[0m")
    } else {
        text.into()
    }
}
