//! Every Prometheus series. docs/operating.md lists them.

use prometheus::core::Collector;
use prometheus::{
    Histogram, HistogramOpts, HistogramVec, IntCounter, IntCounterVec, IntGauge, Opts, Registry, TextEncoder,
    exponential_buckets, linear_buckets,
};

pub struct Metrics {
    registry: Registry,
    pub requests: IntCounterVec,
    pub request_seconds: HistogramVec,
    pub queued_lines: IntGauge,
    pub queue_capacity: IntGauge,
    pub searching_lines: IntGauge,
    pub queue_wait_seconds: Histogram,
    pub batch_lines: Histogram,
    pub batch_requests: Histogram,
    pub step_rows: Histogram,
    pub encoder_seconds: HistogramVec,
    pub step_seconds: HistogramVec,
    pub failed_batches: IntCounter,
    pub healthy_workers: IntGauge,
    pub lines_translated: IntCounterVec,
    pub lines_cancelled: IntCounter,
    pub alignment_score: HistogramVec,
}

fn registered<C: Collector + Clone + 'static>(
    registry: &Registry,
    series: prometheus::Result<C>,
) -> prometheus::Result<C> {
    let series = series?;
    registry.register(Box::new(series.clone()))?;
    Ok(series)
}

impl Metrics {
    pub fn new() -> prometheus::Result<Self> {
        let registry = Registry::new();
        #[cfg(target_os = "linux")]
        registry.register(Box::new(prometheus::process_collector::ProcessCollector::for_self()))?;
        let named = |name, help| Opts::new(name, help).namespace("cantabile");
        let spread = |name, help, buckets: &[f64]| HistogramOpts::from(named(name, help)).buckets(buckets.to_vec());
        let counter = |name, help| registered(&registry, IntCounter::with_opts(named(name, help)));
        let gauge = |name, help| registered(&registry, IntGauge::with_opts(named(name, help)));
        let histogram = |name, help, buckets| registered(&registry, Histogram::with_opts(spread(name, help, buckets)));
        let histograms = |name, help, buckets, label| {
            registered(&registry, HistogramVec::new(spread(name, help, buckets), &[label]))
        };
        let seconds = &exponential_buckets(0.00025, 2.0, 20)?;
        let counts = &exponential_buckets(1.0, 2.0, 9)?;
        let shares: &[f64] = &linear_buckets(0.0, 0.125, 9)?;
        let requests = IntCounterVec::new(named("http_requests_total", "Requests answered."), &["route", "status"]);
        let lines = IntCounterVec::new(named("lines_translated_total", "Lines translated."), &["task"]);
        Ok(Self {
            requests: registered(&registry, requests)?,
            request_seconds: histograms("http_request_duration_seconds", "Time to answer.", seconds, "route")?,
            queued_lines: gauge("queue_lines", "Lines waiting for a worker.")?,
            queue_capacity: gauge("queue_capacity_lines", "The most lines that may be admitted at once.")?,
            searching_lines: gauge("searching_lines", "Lines in a running search.")?,
            queue_wait_seconds: histogram("queue_wait_seconds", "A line's wait for a worker.", seconds)?,
            batch_lines: histogram("batch_size_lines", "Lines in a batch.", counts)?,
            batch_requests: histogram("batch_size_requests", "Requests that share a batch.", counts)?,
            step_rows: histogram("step_size_rows", "Hypotheses in one search step of a batch.", counts)?,
            encoder_seconds: histograms("encoder_duration_seconds", "Time to encode a batch.", seconds, "task")?,
            step_seconds: histograms("step_duration_seconds", "Time of one search step of a batch.", seconds, "task")?,
            failed_batches: counter("batch_failures_total", "Batches lost to a panic or a runtime error.")?,
            healthy_workers: gauge("healthy_workers", "Workers whose models run.")?,
            lines_translated: registered(&registry, lines)?,
            lines_cancelled: counter(
                "lines_cancelled_total",
                "Lines dropped because nobody waited for them any more.",
            )?,
            alignment_score: histograms("alignment_score", "Scores of translated lines.", shares, "fit")?,
            registry,
        })
    }

    pub fn render(&self) -> prometheus::Result<String> {
        TextEncoder::new().encode_to_string(&self.registry.gather())
    }
}
