//! A dashboard in the form that Superset imports: a zip of YAML files, which may be JSON.

use std::io::Write;

use serde_json::{Value, json};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::Export;
use crate::error::{Error, FileContext, Result};
use crate::outputs;

/// Superset asks for a password in place of this one.
const USUAL_URL: &str = "postgresql://vaisql:XXXXXXXXXX@127.0.0.1:5433/vaisql";
/// Each dataset's name, query and columns. Those that end in `_ms` or `_pct` are numbers.
const DATASETS: [(&str, &str, &str); 3] = [
    ("latency", include_str!("../../../sql/dashboard/latency.sql"), "captured_at model run_id latency_ms step_ms"),
    (
        "verdicts",
        include_str!("../../../sql/dashboard/verdicts.sql"),
        "model run_id latency_ms change_pct verdict last_step step_pct top_finding",
    ),
    (
        "layers",
        include_str!("../../../sql/dashboard/layers.sql"),
        "model timeline layer op_type device mean_ms share_pct",
    ),
];

pub(super) fn write(export: &Export) -> Result<String> {
    let (url, out) = (export.url.as_deref().unwrap_or(USUAL_URL), &export.out);
    let Some((scheme, rest)) =
        url.split_once("://").filter(|(scheme, _)| ["sqlite", "postgresql"].iter().any(|it| scheme.starts_with(it)))
    else {
        return Err(Error::new("--url names neither vaisql's port nor a SQLite file")
            .help("give postgresql://HOST:PORT/vaisql, or sqlite:/// and the file's whole path"));
    };
    // The file will be passed around, so it never holds the token.
    let place = rest.rsplit('@').next().and_then(|it| it.split('?').next()).unwrap_or_default();
    let url =
        if scheme.starts_with("sqlite") { url.to_owned() } else { format!("{scheme}://vaisql:XXXXXXXXXX@{place}") };
    outputs::make_one(out, export.force, |draft| {
        let mut zip = ZipWriter::new(draft.as_file());
        for (name, mut content) in files(&url) {
            content["version"] = json!("1.0.0");
            zip.start_file(format!("vaisql/{name}.yaml"), SimpleFileOptions::default()).or_cannot("write", out)?;
            writeln!(zip, "{content:#}").or_cannot("write", out)?;
        }
        zip.finish().map(drop).or_cannot("write", out)
    })?;
    Ok(format!("Wrote a dashboard for {url} to {}; import it on Superset's page of dashboards", out.display()))
}

fn files(url: &str) -> Vec<(String, Value)> {
    // A second import for the same database replaces the first, and one for another stands beside it.
    let id = |name: &str| {
        let hex = format!("{:032x}", xxhash_rust::xxh3::xxh3_128(format!("{url} {name}").as_bytes()));
        [&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-")
    };
    let name =
        format!("vaisql at {}", url.rsplit(['@', '\\']).next().unwrap_or_default().trim_start_matches("sqlite:///"));
    let database = json!({"database_name": name, "sqlalchemy_uri": url, "uuid": id("database"), "expose_in_sqllab": true, "extra": {}});
    let mut files =
        vec![("metadata".to_owned(), json!({"type": "Dashboard"})), ("databases/vaisql".to_owned(), database)];
    let mut places = json!({
        "DASHBOARD_VERSION_KEY": "v2",
        "ROOT_ID": {"id": "ROOT_ID", "type": "ROOT", "children": ["GRID_ID"]},
        "GRID_ID": {"id": "GRID_ID", "type": "GRID", "parents": ["ROOT_ID"], "children": ["ROW-1", "ROW-2", "ROW-3"]},
    });
    for (number, (name, sql, columns)) in (1..).zip(DATASETS) {
        let (title, height, settings) = chart(name, &Vec::from_iter(columns.split(' ')));
        let (row, chart, chart_id) = (format!("ROW-{number}"), format!("CHART-{number}"), id(&format!("chart {name}")));
        let dataset = json!({
            "table_name": format!("vaisql_{name}_{}", &id("database")[..4]), "sql": sql, "uuid": id(name), "database_uuid": id("database"), "metrics": [],
            "columns": Vec::from_iter(columns.split(' ').map(column)), "main_dttm_col": columns.split(' ').find(|it| it.ends_with("_at")),
        });
        let slice = json!({"slice_name": title, "viz_type": settings["viz_type"], "params": settings, "uuid": chart_id, "dataset_uuid": id(name)});
        files.extend([(format!("datasets/vaisql/{name}"), dataset), (format!("charts/{name}"), slice)]);
        places[&row] = json!({"id": row, "type": "ROW", "parents": ["ROOT_ID", "GRID_ID"], "children": [chart], "meta": {"background": "BACKGROUND_TRANSPARENT"}});
        places[&chart] = json!({
            "id": chart, "type": "CHART", "parents": ["ROOT_ID", "GRID_ID", row], "children": [],
            "meta": {"chartId": number, "uuid": chart_id, "sliceName": title, "width": 12, "height": height},
        });
    }
    let by_model = json!({
        "id": "NATIVE_FILTER-model", "type": "NATIVE_FILTER", "name": "Model", "filterType": "filter_select", "controlValues": {"multiSelect": true},
        "targets": [{"column": {"name": "model"}, "datasetUuid": id("verdicts")}], "scope": {"rootPath": ["ROOT_ID"], "excluded": []},
        "defaultDataMask": {"extraFormData": {}, "filterState": {}, "ownState": {}}, "cascadeParentIds": [],
    });
    let dashboard = json!({"dashboard_title": "vaisql", "uuid": id("dashboard"), "published": true, "position": places, "metadata": {"native_filter_configuration": [by_model]}});
    files.push(("dashboards/vaisql".to_owned(), dashboard));
    files
}

fn column(name: &str) -> Value {
    let (is_a_time, is_a_number) = (name.ends_with("_at"), name.ends_with("_ms") || name.ends_with("_pct"));
    let kind = if is_a_time {
        "TIMESTAMP"
    } else if is_a_number {
        "FLOAT"
    } else {
        "TEXT"
    };
    let label = name.replace("_ms", " (ms)").replace("_pct", " (%)").replace('_', " ");
    json!({"column_name": name, "verbose_name": label, "type": kind, "is_dttm": is_a_time, "groupby": true, "filterable": true})
}

/// Its title, its height and its settings.
fn chart(dataset: &str, columns: &[&str]) -> (&'static str, u32, Value) {
    let most = |column: &str, label: &str| json!([{"expressionType": "SQL", "sqlExpression": format!("MAX({column})"), "label": label, "hasCustomLabel": true}]);
    // Superset would take a name with markup in it for HTML.
    let table = |order: &str, rows: u32| {
        let formats = columns
            .iter()
            .map(|it| ((*it).to_owned(), json!({"d3NumberFormat": if it.ends_with("_ms") { ",.3f" } else { ",.1f" }})));
        json!({
            "viz_type": "table", "query_mode": "raw", "all_columns": columns, "order_by_cols": [order], "row_limit": rows, "show_cell_bars": true,
            "color_pn": false, "allow_render_html": false, "column_config": serde_json::Map::from_iter(formats),
        })
    };
    match dataset {
        "latency" => {
            let settings = json!({
                "viz_type": "mixed_timeseries", "x_axis": "captured_at", "time_grain_sqla": "PT1S", "show_legend": true, "rich_tooltip": true,
                "metrics": most("latency_ms", "latency"), "groupby": ["model"], "seriesType": "line", "markerEnabled": true, "markerSize": 4, "truncate_metric": true,
                "metrics_b": most("step_ms", "step"), "groupby_b": ["model"], "seriesTypeB": "scatter", "markerEnabledB": true, "markerSizeB": 16, "truncate_metric_b": false,
                "adhoc_filters_b": [{"expressionType": "SIMPLE", "clause": "WHERE", "subject": "step_ms", "operator": "IS NOT NULL"}],
                "row_limit": 50000, "row_limit_b": 50000, "y_axis_format": "~g", "y_axis_title": "ms", "y_axis_title_margin": 40, "y_axis_title_position": "Left",
            });
            ("Latency per model, with its steps", 50, settings)
        }
        "verdicts" => ("Latest verdicts", 30, table(r#"["model", true]"#, 1000)),
        _ => ("Slowest layers of the latest runs", 55, table(r#"["mean_ms", false]"#, 50)),
    }
}
