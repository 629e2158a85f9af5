//! The effect of a script, and the list of its writes.

use super::*;

#[tokio::test]
async fn a_script_stays_within_the_effect_of_its_tool() {
    let pastes = Pastes::numbered(3);
    let runner = Runner::start(&pastes, &["--destructive", "allow"]).await;
    assert_contains(
        &runner.write("await api.delete_paste({id: 1})").await.unwrap_err(),
        "run_destructive_script",
    );
    assert!(pastes.writes().is_empty());
    runner.destroy("await api.delete_paste({id: 1})").await.unwrap();
    assert_eq!(pastes.store().requests, ["DELETE /pastes/1"]);
    assert!(runner.questions().is_empty());
}

#[tokio::test]
async fn a_script_that_needs_no_confirmation_runs_once() {
    let pastes = Pastes::numbered(3);
    let runner = Runner::start(&pastes, &[]).await;
    let script = "await api.get_paste({id: 1}); return (await api.create_paste({content: 'a'})).id";
    assert_eq!(runner.write(script).await.unwrap(), "4\nWrites:\n1 create_paste done -> id=4");
    assert_eq!(pastes.store().requests.len(), 2);
}

#[tokio::test]
async fn a_failed_script_lists_each_write_with_its_outcome() {
    let runner = Runner::start(&Pastes::numbered(3), &[]).await;
    let script = "for (const content of 'ab') await api.create_paste({content});\n\
                  for (const id of [1, 2, 9]) await api.update_paste({id, title: 't'});";
    let error = runner.write(script).await.unwrap_err();
    let writes = "Writes:\n\
                  1 update_paste failed (404), id: 9\n\
                  2 create_paste done, content: \"a\" -> id=4; \"b\" -> id=5\n\
                  2 update_paste done, id: 1; 2";
    assert!(error.contains("At line 2") && error.ends_with(writes), "{error}");
}

#[tokio::test]
async fn a_script_that_meets_a_limit_lists_its_writes() {
    let runner = Runner::start(&Pastes::default(), &[]).await;
    let error = runner.write("await api.create_paste({content: 'a'}); await sleep(1e9)").await;
    let expected =
        "The script was stopped at its limit of 300 s.\nWrites:\n1 create_paste done -> id=1";
    assert_eq!(error.unwrap_err(), expected);
}

#[tokio::test]
async fn a_write_that_gets_no_answer_has_an_unknown_outcome() {
    let runner = Runner::start(&Pastes::default(), &["--timeout", "1"]).await;
    let script = format!("await api.update_paste({{id: {STUCK}}}).catch(() => {{}}); return 1");
    assert_contains(
        &runner.write(&script).await.unwrap(),
        "1 update_paste with an unknown outcome, id: 666",
    );
}

#[tokio::test]
async fn writes_that_are_not_awaited_finish_and_are_listed() {
    let pastes = Pastes::numbered(500);
    let runner = Runner::start(&pastes, &[]).await;
    let script = "(await api.list_pastes.all()).forEach(async ({id}) => api.update_paste({id}))";
    let result = runner.write(script).await.unwrap();
    assert!(result.starts_with("Done.\nWrites:\n500 update_paste done, id: 1; 2; 3;"), "{result}");
    assert!(result.ends_with("; 500"));
    assert_eq!(pastes.writes().len(), 500);
}
