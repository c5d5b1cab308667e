//! A file as an answer, with its warnings in a header.

use axum::http::{HeaderName, HeaderValue, header};
use axum::response::{IntoResponse, Response};

pub const WARNINGS: HeaderName = HeaderName::from_static("cantabile-warnings");
/// Proxies refuse long headers.
const LONGEST_WARNINGS: usize = 2000;

pub fn download(bytes: Vec<u8>, content_type: &str, name: &str, warnings: &[String]) -> Response {
    let disposition = format!("attachment; filename=\"{name}\"");
    let headers = [
        (header::CONTENT_TYPE, content_type),
        (header::CONTENT_DISPOSITION, &disposition),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    let mut response = (headers, bytes).into_response();
    response.headers_mut().extend(warnings_header(warnings).map(|value| (WARNINGS, value)));
    response
}

/// Warnings quote the user's text, so all but plain ASCII is escaped.
fn warnings_header(warnings: &[String]) -> Option<HeaderValue> {
    let escape = |unit: u16| match u8::try_from(unit) {
        Ok(byte @ b' '..=b'~') if !b"\"\\".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    let (mut items, mut length) = (Vec::new(), 0);
    for (index, warning) in warnings.iter().enumerate() {
        let item: String = warning.encode_utf16().map(escape).collect();
        length += item.len();
        if length > LONGEST_WARNINGS {
            items.push(format!("{} more warnings", warnings.len() - index));
            break;
        }
        items.push(item);
    }
    (!items.is_empty()).then(|| HeaderValue::try_from(format!("[\"{}\"]", items.join("\",\""))).ok())?
}
