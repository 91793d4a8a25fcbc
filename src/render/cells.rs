//! How one value reads. In a report, the unit in a column's name decides.

use super::text::printable;
use crate::engine::Value;
use crate::wording::{duration, scaled, thousands};

const BAR_WIDTH: usize = 10;

/// A value as a query gives it, with no more than six decimals unless it is tiny.
pub(super) fn plain(value: &Value) -> String {
    match value {
        Value::Null => "NULL".to_owned(),
        Value::Float(n) if n.abs() >= 1e-3 && n.abs() < 1e15 => Value::Float((n * 1e6).round() / 1e6).to_text(),
        other => printable(&other.to_text()).into_owned(),
    }
}

/// A value in a report. Not measured is a dash, never a zero.
pub(crate) fn friendly(column: &str, value: &Value) -> String {
    let Some(n) = value.as_f64() else {
        return match value {
            Value::Null => "-".to_owned(),
            Value::Other(time) if column.ends_with("_at") => time.get(..16).unwrap_or(time).replace('T', " ") + " UTC",
            other => plain(other),
        };
    };
    let sign = if n > 0.0 && ["change", "drift", "step_pct", "creep"].iter().any(|word| column.contains(word)) {
        "+"
    } else {
        ""
    };
    match column.rsplit('_').next().unwrap_or_default() {
        // Units are two characters wide, so that the decimal points of a column line up.
        "us" => format!("{sign}{}{}", duration(n), if n.abs() >= 1e6 { " " } else { "" }),
        "pct" if n.abs() < 0.05 => "0.0%".to_owned(),
        "pct" => format!("{sign}{n:.1}%"),
        "mhz" => format!("{n} MHz"),
        "macs" | "parameters" => scaled(n, &[(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k"), (1.0, " ")]),
        "bytes" if n.abs() < 1e3 && n.fract() == 0.0 => format!("{n} B "),
        "bytes" => scaled(n, &[(1e9, "GB"), (1e6, "MB"), (1e3, "kB"), (1.0, "B ")]),
        "id" | "inference" | "tile" | "step" => plain(value),
        _ if column == "p_value" => {
            if n < 0.001 {
                format!("{n:.0e}")
            } else {
                format!("{n:.3}")
            }
        }
        _ if matches!(value, Value::Integer(_)) || column.ends_with("cycles") => thousands(n.round() as i128),
        _ => format!("{n:.2}"),
    }
}

/// The same without the padding that lines up a terminal's columns.
pub(crate) fn unpadded(column: &str, value: &Value) -> String {
    friendly(column, value).trim_end().to_owned()
}

/// The column's name without the unit that its cells show.
pub(super) fn heading(column: &str) -> String {
    let name = ["_us", "_pct", "_mhz", "_bytes"].iter().find_map(|unit| column.strip_suffix(unit)).unwrap_or(column);
    // These would otherwise share a heading with their neighbour.
    let name = match column {
        "change_pct" => "change %",
        "own_change_pct" => "its own",
        "weight_bytes" => "weights",
        "activation_bytes" => "activations",
        "saved_pct" => "saved %",
        "busy_pct" => "busy %",
        "peak_gmacs" => "peak GMAC/s",
        "macs_time_pct" => "time with MACs",
        "macs_pct" | "npu_macs_pct" => &format!("{name} %"),
        _ => name,
    };
    let name = name.replace("gb_per_s", "GB/s").replace("gmacs_per_s", "GMAC/s").replace("macs_per_byte", "MAC/byte");
    let word = |word| match word {
        "macs" => "MACs".to_owned(),
        "npu" | "cpu" | "ddr" | "dpu" | "sw" | "dma" | "cpi" | "l3" | "ipu" => word.to_uppercase(),
        _ => word.to_owned(),
    };
    name.replace("frames_per_s", "frames/s")
        .replace("tile_", "")
        .replace("_stall", "")
        .split(['_', ' '])
        .map(word)
        .collect::<Vec<_>>()
        .join(" ")
}

/// A bar in eighths of a character, full at `most`.
pub(super) fn bar(n: f64, most: f64) -> String {
    let eighths = (n / most * (BAR_WIDTH * 8) as f64).round().clamp(0.0, (BAR_WIDTH * 8) as f64) as usize;
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_column_s_name_gives_the_unit() {
        assert_eq!(friendly("median_us", &Value::Float(203_467.978)), "203.47 ms");
        assert_eq!(friendly("change_pct", &Value::Float(98.96)), "+99.0%");
        assert_eq!(friendly("median_cycles", &Value::Float(2_273_334.0)), "2,273,334");
        assert_eq!(friendly("median_us", &Value::Null), "-");
        assert_eq!(plain(&Value::Float(0.1 + 0.2)), "0.3");
        assert_eq!(["input_bytes", "npu_macs_pct"].map(heading), ["input", "NPU MACs %"]);
        assert_eq!(bar(1.0, 4.0), "██▌");
    }
}
