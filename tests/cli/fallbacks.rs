//! Subgraphs that the compiler supported and did not offload.

use crate::compare::check_gate;
use crate::sandbox::Sandbox;
use crate::synthetic::steady;

const TRACE: &str =
    "Node, Type, Subgraph/CustomOp, Status\na,Conv,vaiml_par_0,\nb,Conv,vaiml_par_0,\nc,Gemm,vaiml_par_1,\n";

fn summary(offloaded: u8, more: &str) -> String {
    format!(
        "--------- Final Summary of VAIML Pass ----------\nNumber of operators in the model: 3\n\
         Number of operators offloaded by VAIML: {offloaded}\nNumber of subgraphs offloaded by VAIML: {}\n\
         Number of subgraphs with compilation errors (fall back to CPU): {}\n{more}",
        offloaded - 1,
        3 - offloaded
    )
}

#[test]
fn a_subgraph_that_no_longer_compiles_fails_the_gate_whichever_file_shows_it() {
    let described = "Subgraph vaiml_par_0 stats:\n    Type: npu\n    Operators: 2\n";
    for (has_trace, more, on_the_cpu) in [(true, described, "c"), (true, "", ""), (false, "", "")] {
        let sandbox = Sandbox::new();
        for (run, summary) in [("before", summary(3, "")), ("after", summary(2, more))] {
            sandbox.write(&format!("{run}/timers"), steady(12, &[1000 + run.len() as u64]));
            sandbox.write(&format!("{run}/summary"), summary);
            sandbox.write(&format!("{run}/trace"), if has_trace { TRACE } else { "none" });
        }
        sandbox.ok("ingest before after");
        sandbox.check("SELECT npu_nodes, cpu_nodes FROM partition_summary ORDER BY run_id", "2,1 | 3,0");
        sandbox.check("SELECT node FROM fallbacks", on_the_cpu);
        check_gate(&sandbox, "before after", 1, &["moved off the NPU"]);
        check_gate(&sandbox, "after before", 0, &[]);
    }
}
