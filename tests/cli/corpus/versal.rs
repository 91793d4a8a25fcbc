//! The corpus's made-up Versal captures, which were written without vaisql's own generator.

use super::read_json;
use crate::sandbox::Sandbox;

const SETS: [&str; 3] = ["trace", "dtrace-py", "dtrace-json"];

#[test]
#[ignore = "needs the corpus"]
fn each_pass_gives_its_cycles_under_the_design_s_names() {
    for set in SETS {
        let (sandbox, truth) = (Sandbox::new(), read_json(&format!("ve2-synthetic/{set}/truth.json")));
        for (pass, totals) in truth["cycle_totals_by_pass"].as_object().unwrap() {
            sandbox.ok(&format!(
                "ingest %ve2-synthetic/{set}/{pass}/vai_profile.zip --design %ve2-synthetic/{set}/design"
            ));
            sandbox.check(
                &format!("SELECT sum(cycles) FROM layer_executions WHERE run_id = '{pass}'"),
                &totals["layer_cycles"].to_string(),
            );
        }
        let names: Vec<&str> =
            truth["layers"].as_array().unwrap().iter().map(|layer| layer["layer"].as_str().unwrap()).collect();
        sandbox.check("SELECT layer FROM layers WHERE run_id = 'read_ch0' ORDER BY ordinal", &names.join(" | "));
    }
}
