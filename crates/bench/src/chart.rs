//! A bar chart of the main rows' ratios, as SVG.

use crate::report::Comparison;
use crate::row::Target;

const WIDTH: f64 = 720.0;
const LEFT: f64 = 230.0;
const RIGHT: f64 = WIDTH - 70.0;
const TOP: f64 = 56.0;
const PITCH: f64 = 22.0;

fn text(x: f64, y: f64, anchor: &str, words: &str) -> String {
    format!("<text x='{x:.1}' y='{y}' text-anchor='{anchor}' fill='#222'>{words}</text>\n")
}

fn rect(x: f64, y: f64, width: f64, height: f64, fill: &str) -> String {
    format!("<rect x='{x:.1}' y='{y}' width='{width:.1}' height='{height}' fill='{fill}'/>\n")
}

/// Bars start at 1×, on a logarithmic scale, so that twice as fast and half as fast look alike.
pub fn svg(comparisons: &[Comparison]) -> String {
    let charted = comparisons.iter().filter(|it| it.charted);
    let bars: Vec<_> = charted.filter_map(|it| Some((it, it.ratio()?))).collect();
    let powers = || bars.iter().map(|(_, ratio)| ratio.log2());
    let (low, high) = (powers().fold(-1.0, f64::min).floor(), powers().fold(4.0, f64::max).ceil());
    let x = |ratio: f64| LEFT + (ratio.log2() - low) / (high - low) * (RIGHT - LEFT);
    let bottom = TOP + PITCH * bars.len() as f64;
    let height = bottom + 28.0;

    let mut body = rect(0.0, 0.0, WIDTH, height, "#fff");
    body += &text(12.0, 22.0, "start", "How many times faster tidypool is than the best Rust peer");
    body += &text(12.0, 40.0, "start", "A black mark is the target. An orange bar misses it.");
    for ratio in (low as i32..=high as i32).map(|power| 2_f64.powi(power)) {
        body += &rect(x(ratio), TOP, 1.0, bottom - TOP, if ratio == 1.0 { "#777" } else { "#ddd" });
        body += &text(x(ratio), bottom + 16.0, "middle", &format!("{ratio}×"));
    }
    for (index, &(bar, ratio)) in bars.iter().enumerate() {
        let (y, fill) =
            (TOP + PITCH * index as f64, if bar.misses() { "#e8833a" } else { "#4c8fc9" });
        body += &text(LEFT - 10.0, y + 15.0, "end", &bar.label);
        body += &rect(x(ratio.min(1.0)), y + 5.0, (x(ratio) - x(1.0)).abs(), 12.0, fill);
        if let Target::Ratio(least) = bar.target {
            body += &rect(x(least) - 1.0, y + 2.0, 2.0, 18.0, "#000");
        }
        body += &text(WIDTH - 12.0, y + 15.0, "end", &format!("{ratio:.2}×"));
    }
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{WIDTH}' height='{height}' \
         viewBox='0 0 {WIDTH} {height}' font-family='sans-serif' font-size='12'>\n{body}</svg>\n"
    )
}
