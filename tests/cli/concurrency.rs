//! Writers and readers at once.

use std::io::{BufRead, BufReader, Write};

use crate::sandbox::Sandbox;
use crate::server::Server;
use crate::synthetic::vaiml_file;

/// Capture `n` has `n` layers of `n` cycles, so a run whose tables come from two of them stands out.
const MIXED: &str = "SELECT count(*) AS mixed FROM runs r
    LEFT JOIN (SELECT run_id, count(*) AS layers FROM layers GROUP BY 1) l ON l.run_id = r.run_id
    LEFT JOIN (SELECT run_id, max(cycles) AS cycles FROM layer_executions GROUP BY 1) e ON e.run_id = r.run_id
    LEFT JOIN inferences i ON i.run_id = r.run_id
    WHERE (l.layers = e.cycles AND i.cycles = l.layers * l.layers AND r.model = l.layers::TEXT) IS NOT TRUE;\n";

#[test]
fn eight_ingests_beside_a_shell_and_a_server_lose_and_mix_nothing() {
    let sandbox = Sandbox::new();
    (1..=25).for_each(|n| sandbox.write(&format!("{n}/net.json"), vaiml_file(&[&vec![n; n as usize]])));
    sandbox.ok("ingest 25/net.json --run shared --model 25");
    let server = Server::start(sandbox, &[]);
    let sandbox = &server.sandbox;
    let mut shell = sandbox.command(&["shell", "--format", "ndjson"]).spawn().unwrap();
    let (mut questions, mut answers) =
        (shell.stdin.take().unwrap(), BufReader::new(shell.stdout.take().unwrap()).lines());

    for round in 0..3 {
        // Four want one default name, three replace one run, and one has a name of its own.
        let start = |n: u64| {
            let options = match n % 8 {
                0 => format!(" --run own{n}"),
                1..=3 => " --run shared --replace".to_owned(),
                _ => String::new(),
            };
            let line = format!("ingest {n}/net.json --model {n}{options}");
            sandbox.command(&Vec::from_iter(line.split(' '))).spawn().unwrap()
        };
        let mut writers: Vec<_> = (round * 8 + 1..=round * 8 + 8).map(start).collect();
        let mut is_last = false;
        while !std::mem::replace(&mut is_last, writers.iter_mut().all(|writer| writer.try_wait().unwrap().is_some())) {
            questions.write_all(MIXED.as_bytes()).unwrap();
            assert_eq!(answers.next().unwrap().unwrap(), r#"{"mixed":0}"#);
            assert_eq!(server.get("/runs").status, 200);
        }
        for output in writers.into_iter().map(|writer| writer.wait_with_output().unwrap()) {
            assert!(output.status.success(), "{output:?}");
        }
    }
    drop(questions);
    assert!(shell.wait().unwrap().success());
    // 4 to 8, 12 to 16 and 20 to 24.
    sandbox.check("SELECT count(*), sum(model::INT) FROM runs WHERE run_id <> 'shared'", "15,210");
    sandbox.check("SELECT model IN ('17', '18', '19') FROM runs WHERE run_id = 'shared'", "true");
    sandbox.ok("check");
}
