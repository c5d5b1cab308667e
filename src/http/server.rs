//! Accepts connections, and lets them finish when told to stop.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::task::JoinSet;

use super::{Service, router};
use crate::config::Config;
use crate::translator::Translator;

/// This is `axum::serve` with a time-out for slow headers, which that lacks.
pub async fn serve(mut listener: TcpListener, translator: Translator, config: Config, stop: impl Future<Output = ()>) {
    let timeouts = config.timeouts;
    let service = Arc::new(Service::new(translator, config));
    let routes = TowerToHyperService::new(router(service.clone()));
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(Duration::from_secs_f64(timeouts.header_seconds));
    let (graceful, mut connections, mut stop) = (GracefulShutdown::new(), JoinSet::new(), pin!(stop));
    loop {
        tokio::select! {
            (stream, _) = Listener::accept(&mut listener) => {
                stream.set_nodelay(true).ok();
                connections.spawn(graceful.watch(http.serve_connection(TokioIo::new(stream), routes.clone())));
            }
            Some(_) = connections.join_next() => {}
            () = &mut stop => break,
        }
    }
    tracing::info!("stopping: finishing the requests that were accepted");
    service.stopping.store(true, Ordering::Relaxed);
    drop(listener);
    if tokio::time::timeout(Duration::from_secs_f64(timeouts.shutdown_seconds), graceful.shutdown()).await.is_err() {
        tracing::warn!("some requests were still running at the shutdown deadline");
    }
    connections.shutdown().await;
}
