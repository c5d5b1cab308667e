//! Serves the editor's files, which are built in.

use axum::Router;
use axum::http::header;
use axum::routing::get;

/// The page may load nothing from elsewhere, and run no inline script.
const POLICY: &str = "default-src 'self'; object-src 'none'; base-uri 'none'; frame-ancestors 'none'";
const SCRIPT: &str = "text/javascript; charset=utf-8";

macro_rules! web {
    ($file:literal, $kind:expr) => {
        (concat!("/web/", $file), $kind, include_str!(concat!("../web/", $file)))
    };
}

const FILES: [(&str, &str, &str); 15] = [
    ("/", "text/html; charset=utf-8", include_str!("../web/index.html")),
    ("/web/twinkle.abc", "text/vnd.abc; charset=utf-8", include_str!("../../examples/twinkle.abc")),
    web!("editor.css", "text/css; charset=utf-8"),
    web!("icon.svg", "image/svg+xml"),
    web!("api.js", SCRIPT),
    web!("card.js", SCRIPT),
    web!("dialogue.js", SCRIPT),
    web!("dom.js", SCRIPT),
    web!("explain.js", SCRIPT),
    web!("main.js", SCRIPT),
    web!("notices.js", SCRIPT),
    web!("player.js", SCRIPT),
    web!("store.js", SCRIPT),
    web!("syllables.js", SCRIPT),
    web!("work.js", SCRIPT),
];

pub fn routes<State: Clone + Send + Sync + 'static>() -> Router<State> {
    FILES.into_iter().fold(Router::new(), |routes, (path, kind, content)| {
        let headers = [
            (header::CONTENT_TYPE, kind),
            (header::CONTENT_SECURITY_POLICY, POLICY),
            (header::CACHE_CONTROL, "no-cache"),
        ];
        routes.route(path, get(async move || (headers, content)))
    })
}
