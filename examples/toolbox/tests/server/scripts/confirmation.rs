//! Rehearse, confirm, run.

use super::*;

const CLEAR_OUT: &str = "
    await api.create_paste({content: 'record'});
    const old = (await api.list_pastes.all()).filter(paste => paste.title == 'old');
    for (const {id} of old) try { await api.delete_paste({id}) } catch {}
    return old.length";

#[tokio::test]
async fn the_user_is_asked_once_under_either_protocol() {
    for mode in [newest(), ClientLifecycleMode::Initialize] {
        let pastes = Pastes::numbered(7);
        let runner = Runner::start_with(&pastes, &[], mode).await;
        let result = runner.destroy(CLEAR_OUT).await.unwrap();
        assert_eq!(
            result,
            "2\nWrites:\n1 create_paste done -> id=8\n2 delete_paste done, id: 3; 6"
        );
        let [question] = runner.questions().try_into().unwrap();
        assert_eq!(shown_deletes(&question), ["DELETE /pastes/3", "DELETE /pastes/6"]);
        assert!(!question.contains(KEY));
        assert_eq!(pastes.writes().len(), 3);
    }
}

#[tokio::test]
async fn a_question_shows_each_of_many_calls() {
    let pastes = Pastes::numbered(600);
    let runner = Runner::start(&pastes, &[]).await;
    let script =
        "await Promise.all((await api.list_pastes.all()).map(({id}) => api.delete_paste({id})))";
    runner.destroy(script).await.unwrap();
    assert_eq!(shown_deletes(&runner.questions()[0]).len(), 600);
    assert!(pastes.store().titles.is_empty());
}

#[tokio::test]
async fn the_run_has_the_clock_and_the_random_numbers_of_its_rehearsal() {
    let pastes = Pastes::default();
    let runner = Runner::start(&pastes, &[]).await;
    let script = "await sleep(5);
        for (const id of [Date.now(), +new Date(), Math.ceil(Math.random() * 1e9), Math.ceil(Math.random() * 1e9)])
            await api.delete_paste({id}).catch(() => {})";
    runner.destroy(script).await.unwrap();
    let writes = pastes.writes();
    assert_eq!(shown_deletes(&runner.questions()[0]), writes);
    assert!(writes[0] == writes[1] && writes[2] != writes[3], "{writes:?}");
}

#[tokio::test]
async fn a_secret_is_approved_by_its_value_though_its_mark_is_new_in_the_run() {
    let runner = Runner::start(&Pastes::default(), &[]).await;
    let script = format!(
        "const {{password}} = await api.get_paste({{id: {LOCKED}}});
         return await api.reveal_secret({{secret: password}})"
    );
    assert_contains(&runner.destroy(&script).await.unwrap(), "Zk7hunter2Qw9");
    assert_eq!(runner.questions().len(), 1);
}

#[tokio::test]
async fn a_rule_by_name_has_a_write_script_confirmed() {
    let pastes = Pastes::numbered(1);
    let runner = Runner::start(&pastes, &["--confirm", "update_*"]).await;
    runner
        .write("await api.create_paste({content: 'a'}); await api.update_paste({id: 1})")
        .await
        .unwrap();
    assert_contains(&runner.questions()[0], "1 of `update_paste`");
    assert_eq!(pastes.writes().len(), 2);
}

#[tokio::test]
async fn a_call_that_depends_on_a_write_needs_a_second_script() {
    let pastes = Pastes::default();
    let runner = Runner::start(&pastes, &[]).await;
    let script = "const {id} = await api.create_paste({content: 'a'});
        while ((await api.get_paste({id})).title != 'new') await sleep(1000);
        try { await api.delete_paste({id}) } catch { await api.create_paste({content: 'b'}) }";
    let error = runner.destroy(script).await.unwrap_err();
    assert_contains(&error, "Run a new script");
    assert!(
        error.ends_with("1 delete_paste not sent, id: 1\n1 create_paste done -> id=1"),
        "{error}"
    );
    assert_eq!(pastes.writes().len(), 1);
}

#[tokio::test]
async fn deleting_the_first_page_until_it_is_empty_asks_about_that_page() {
    let pastes = Pastes::numbered(3);
    let runner = Runner::start(&pastes, &[]).await;
    let script = "for (let page; (page = await api.list_pastes()).length; )
        for (const {id} of page) await api.delete_paste({id})";
    runner.destroy(script).await.unwrap();
    assert_eq!(shown_deletes(&runner.questions()[0]), pastes.writes());
    assert!(pastes.store().titles.is_empty());
}

#[tokio::test]
async fn without_a_yes_nothing_is_written() {
    let pastes = Pastes::numbered(7);
    let (_server, url) = replica(&pastes.serve().await).await;
    let request = bare_call(&url, KEY, "run_destructive_script", json!({"script": CLEAR_OUT}));
    let reply = http_client().execute(request.try_into().unwrap()).await.unwrap();
    assert_contains(
        &bare_result(&reply.bytes().await.unwrap()).unwrap_err(),
        "--destructive allow",
    );

    let mut call = script_call("run_destructive_script", CLEAR_OUT);
    call["requestState"] = result_of(&url, &call).await["requestState"].take();
    call["inputResponses"] = json!({"confirm": {"action": "decline"}});
    assert_eq!(result_of(&url, &call).await["isError"], true);

    // A yes covers only the script that it was given for.
    call["inputResponses"] = yes();
    call["arguments"]["script"] = json!(format!("{CLEAR_OUT};"));
    post(&url, &call).await;
    assert!(pastes.writes().is_empty());
}

/// One replica rehearses a random script, the data changes, and another runs it.
#[tokio::test]
async fn nothing_is_written_before_the_question_and_only_what_it_shows_is_destroyed() {
    let pastes = Pastes::default();
    let api = pastes.serve().await;
    let (_first, rehearsing) = replica(&api).await;
    let (_second, running) = replica(&api).await;
    let (mut asked, mut stopped, mut deleted) = (0, 0, 0);
    for seed in 0..80 {
        let mut random = fastrand::Rng::with_seed(seed);
        pastes.reset(9);
        let script = statements(&mut random, 2);
        let mut call = script_call("run_destructive_script", &script);
        let mut result = result_of(&rehearsing, &call).await;
        let mut approved = Vec::new();
        if let Some(question) = result["inputRequests"]["confirm"]["params"]["message"].as_str() {
            assert_eq!(pastes.writes(), [""; 0], "seed {seed}: {script}");
            approved = shown_deletes(question);
            for _ in 0..random.usize(0..4) {
                let title = random.choice(["old", "new"]).unwrap();
                pastes.store().titles.insert(random.u64(1..12), title.to_owned());
                pastes.store().titles.remove(&random.u64(1..24));
            }
            call["requestState"] = result["requestState"].take();
            call["inputResponses"] = yes();
            result = result_of(&running, &call).await;
            asked += 1;
        }
        assert!(result["content"].is_array(), "seed {seed} is asked twice: {result}");
        stopped += usize::from(result.to_string().contains("wasn't shown"));
        for delete in pastes.writes().iter().filter(|write| write.starts_with("DELETE")) {
            let position = approved.iter().position(|shown| shown == delete);
            approved.swap_remove(
                position.unwrap_or_else(|| panic!("seed {seed}: {delete} in {script}")),
            );
            deleted += 1;
        }
    }
    assert!(asked > 30 && stopped > 10 && deleted > 50, "{asked}, {stopped}, {deleted}");
}

fn statements(random: &mut fastrand::Rng, depth: u8) -> String {
    (0..random.usize(1..4)).map(|_| statement(random, depth) + ";\n").collect()
}

fn statement(random: &mut fastrand::Rng, depth: u8) -> String {
    let id = random.u8(1..12);
    let old = "(await api.list_pastes.all({limit: 4})).filter(paste => paste.title == 'old')";
    match random.u8(0..if depth == 0 { 8 } else { 13 }) {
        0 => format!("await api.delete_paste({{id: {id}}})"),
        1 => format!("api.delete_paste({{id: {id}}}).catch(() => {{}})"),
        2 => format!("await api.update_paste({{id: {id}}})"),
        3 => "await api.create_paste({content: 'a'})".to_owned(),
        4 => "await api.delete_paste(await api.create_paste({content: 'a'}))".to_owned(),
        5 => format!("for (const {{id}} of {old}) await api.delete_paste({{id}})"),
        6 => format!("await Promise.allSettled({old}.map(({{id}}) => api.delete_paste({{id}})))"),
        7 => "await api.delete_paste({id: Math.ceil(Math.random() * 9)})".to_owned(),
        kind => {
            let [first, second] = [(); 2].map(|()| statements(random, depth - 1));
            match kind {
                8 | 9 => format!("try {{ {first} }} catch {{ {second} }}"),
                10 => format!("try {{ {first} }} finally {{ {second} }}"),
                11 => format!("for (const _ of 'ab') try {{ {first} }} catch {{}}"),
                _ => format!("if ({old}.length % 2) {{ {first} }} else {{ {second} }}"),
            }
        }
    }
}

/// Returns the DELETE requests in a question, as the API would record them.
pub fn shown_deletes(question: &str) -> Vec<String> {
    let urls = question.lines().filter_map(|line| line.strip_prefix("DELETE "));
    let ids = urls.map(|url| url.split(';').next().unwrap().rsplit('/').next().unwrap());
    ids.map(|id| format!("DELETE /pastes/{id}")).collect()
}

async fn result_of(url: &str, call: &Value) -> Value {
    serde_json::from_str::<Value>(&post(url, call).await).unwrap()["result"].take()
}

fn yes() -> Value {
    json!({"confirm": {"action": "accept", "content": {"confirm": true}}})
}
