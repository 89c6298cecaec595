# The commits of docs/accuracy.md, for `quorum eval --history --cases`.
# Clone each `repo` from GitHub into a folder of that name. The fixes are the maintainers' work.
# `defect` and `location` are model-written from those fixes.
format: 1
cases:
- repo: Kpa-clawbot/CoreScope
  commit: 6d17cac40ecbf1e2fe11c433764e154a828e44bc
  kind: control
- repo: Kpa-clawbot/CoreScope
  commit: 5cc733258367bc2edc70b57b0152cbcfcade66f4
  kind: regression
  fix: 345788b3831be6ec5db60014c92db782e990a9a7
  defect: The last parameter of `animatePath` is renamed from `hash` to `pktMeta`, but its inner `nextHop`
    still passes `hash` to `drawAnimatedLine`. Any path with a next hop throws a ReferenceError after
    the first pulse, so the live map never draws its animated lines.
  location:
  - public/live.js:2805-2805
  - public/live.js:2865-2865
- repo: Kpa-clawbot/CoreScope
  commit: 933ef4e6ef09510fb7e3554bf279175611305106
  kind: regression
  fix: 40aa02b4387cb09e6e133c7b9160aef604a2db48
  defect: '`makeClusterIcon` now puts only the role letter in each cluster pill, replacing the count `n`
    instead of pairing the two. Map clusters show bare letters such as R or C, and the per-role node counts
    are no longer visible at a glance.'
  location:
  - public/map.js:1519-1524
- repo: Kpa-clawbot/CoreScope
  commit: d1e6c733dce2a0ce93a410d89440421f3be08668
  kind: regression
  fix: c84ec409c7bf9d14e002a2ce86bd27a1ff2e7f01
  defect: The media query that hides `.nav-links a:not([data-priority="high"])` loses its 1279px upper
    bound and now applies at every width from 768px up. Six of the eleven navigation links are forced
    into the More menu even on very wide screens, such as 2560px, where they all fit.
  location:
  - public/style.css:1284-1287
- repo: Yeraze/meshmonitor
  commit: a04db4816d61b48faf6b374c8802ab1839a27e75
  kind: control
- repo: Yeraze/meshmonitor
  commit: dbfc01a2f4ba6425346bf3826cb19b1895c0abf9
  kind: regression
  fix: 43a66c057f5145118afb2aeb83a3163978918296
  defect: Removing `channel_database` from `DATA_TABLES` stops migration 021 from adding its `sourceId`
    column, but migration 033 still runs `UPDATE channel_database SET sourceId ...`. When at least one
    source is registered and the column is absent, as on PostgreSQL where migrations rerun at each boot,
    database initialisation fails on the missing column and the app cannot start.
  location:
  - src/server/migrations/021_add_source_id_columns.ts:24-27
- repo: Yeraze/meshmonitor
  commit: ff158c7aee5373a343591a75012787a41e13bafc
  kind: regression
  fix: c77b94b78eb8a166ae7ab79c1edb0c0e993ec3e8
  defect: 'The mobile `.sidebar` rule sets `padding-bottom: 0 !important`, which also overrides SourceNav''s
    `padding-bottom: env(safe-area-inset-bottom)`. In a standalone iOS PWA the bottom bar sits flush with
    the screen edge inside the home-indicator zone, so taps trigger the system gesture instead of the
    tabs.'
  location:
  - src/components/Sidebar.css:324-325
- repo: aethersdr/AetherSDR
  commit: 6037cec51c705b9402f55eb06c5b0007fc43a42b
  kind: control
- repo: aethersdr/AetherSDR
  commit: 7ecfa8e0d7f32d9117a4376f3a78a10c63969a48
  kind: control
- repo: aethersdr/AetherSDR
  commit: 0b4165665634ad612b7b2d0dc28ed79f2a725ca8
  kind: regression
  fix: 3816095e03a9b5b306ce230adea3f178077f8b02
  defect: '`AudioEngine::setRadeMode(true)` emits `daxRouteRequested(0)`, which sends `transmit set dax=0`
    to the radio. RADE modem audio travels on the `dax_tx` stream, which the radio feeds to its modulator
    only with `dax=1`, so the packets are discarded and RADE transmits no waveform.'
  location:
  - src/core/AudioEngine.cpp:2626-2628
  - src/gui/MainWindow.cpp:830-834
- repo: aethersdr/AetherSDR
  commit: 60c291be60d8b85499b20e96edcb22fa34e419e0
  kind: regression
  fix: 9bdb7a93769ede30e2252baae618c9bf35921e76
  defect: The `AppletPanel` scrollbar is widened to 12px, which cuts the viewport to 248px while the scroll
    area's content container stays at the panel's fixed 260px width. When the scrollbar shows, the right
    12px of every applet header and control, including the close button, is clipped.
  location:
  - src/gui/AppletPanel.cpp:376-377
  - src/gui/AppletPanel.cpp:392-393
- repo: aethersdr/AetherSDR
  commit: 920556904e31c153fc5fd96841cdfc692b33d048
  kind: regression
  fix: 6b16909cfe265b43dbe69a34ee0dc1af7703025d
  defect: The commit disconnects `onRxAudioReady`, which honoured each TCI client's negotiated audio format,
    and feeds all TCI audio through `onDaxAudioReady`, which always sends float32 stereo. Clients that
    negotiate int16 or mono get the wrong format, and int16 clients such as WSJT-X decode it as silence.
  location:
  - src/gui/MainWindow.cpp:1910-1915
  - src/core/TciServer.cpp:628-631
- repo: asheshgoplani/agent-deck
  commit: 04a46856d3a3669c1168f79677c19d2ba0c94bae
  kind: control
- repo: asheshgoplani/agent-deck
  commit: 24bb28647253b1e1e54adb30023ed34c7ce5b7eb
  kind: regression
  fix: 53526bf54aa2fb48f0124779735d2717ba990bda
  defect: 'The documents now say that `--channels` does not load the Telegram plugin and that `enabledPlugins."telegram@claude-plugins-official"`
    must be true globally, which is false: `--channels` activates the installed plugin for that session.
    Following the advice makes every child agent start its own poller on the same bot token, causing 409
    Conflict errors and a silent bot.'
  location:
  - skills/agent-deck/SKILL.md:445-461
  - conductor/conductor-claude.md:214-224
  - skills/agent-deck/SKILL.md:473-473
- repo: asheshgoplani/agent-deck
  commit: 598cb2335a129c86723ad3f3e6000f808b394f22
  kind: regression
  fix: 19f8207a91cce10ea562921a2bbefd5a7fbb03e5
  defect: The new SS3 Home/End rewrite in `csiuReader.translate` comes after a branch that emits a lone
    ESC at the end of the buffer even when more input may follow. If ESC and `OH` arrive in separate reads,
    the sequence is not rewritten to the CSI Home form, and the commit's own `TestCSIuReader_SS3HomeEnd_ChunkedRead`
    case for that split fails.
  location:
  - internal/ui/keyboard_compat.go:380-393
  - internal/ui/keyboard_compat_test.go:749-753
- repo: asheshgoplani/agent-deck
  commit: 928735f1b1ee332ecc2552c3d8198b2221d9cf93
  kind: regression
  fix: fe7e9c7e9c95e6ce900c12fc6ded1f37985d76f7
  defect: '`sessionsPaneWidth` takes a plain percentage of the terminal width with no minimum pane size,
    and `renderDualColumnLayout` takes the 3-column separator out of what is left for the preview. With
    a narrow terminal and a low `preview_pct`, the preview pane becomes narrower than its own title and
    renders clipped.'
  location:
  - internal/ui/split_config.go:49-53
  - internal/ui/home.go:10534-10535
- repo: gsd-build/gsd-2
  commit: 0b7517d4deebafe3c90ec2c48c61b74d4cf4cd5f
  kind: control
- repo: gsd-build/gsd-2
  commit: 080c6ac1ea9d7a4ba7d40875f96e448c785e9330
  kind: regression
  fix: 30f574d5b55a91040bf31816c7cf017c3e3976ec
  defect: The `validateConfiguredModel` function added to `src/cli.ts` calls `getPiDefaultModelAndProvider()`,
    which that file never imports. The TypeScript build fails with TS2304 (cannot find name), breaking
    every CI job that builds.
  location:
  - src/cli.ts:155-155
- repo: gsd-build/gsd-2
  commit: 390eda70f837a08380c5027d175e36f8c7ee6012
  kind: regression
  fix: 4fbdc68f21e9e27f5e06a0cd22ea0bad5bbe2e29
  defect: '`resolveImportPath` treats any `extname` of an import as an explicit file extension and, unless
    it is .js, .jsx, .mjs or .cjs, gives up when that literal path is missing. An extensionless import
    of a dotted-stem module, such as `./helpers.test-utils` for `helpers.test-utils.ts`, never reaches
    extension probing, so the post-execution check reports a valid import as unresolved.'
  location:
  - src/resources/extensions/gsd/post-execution-checks.ts:141-155
- repo: gsd-build/gsd-2
  commit: cdcaae6f917d87909ebba5bf667eae7bce06dca7
  kind: regression
  fix: 297896ceba24a78463a13cfc446a6ad8c67e8b9e
  defect: On resume, `startAuto` imports `../../../resource-loader.js`, a relative path that works in
    the source tree but not where the extension is deployed. From `~/.gsd/agent/extensions/gsd/` it points
    to a nonexistent `~/.gsd/resource-loader.js`, so the import throws and resuming auto mode fails.
  location:
  - src/resources/extensions/gsd/auto.ts:1282-1283
- repo: librefang/librefang
  commit: 020041645a38d68a4ab3aae18901c347f10f8c4f
  kind: control
- repo: librefang/librefang
  commit: 0411da507c9b2a33f22576910e7d6935ab85bd70
  kind: control
- repo: librefang/librefang
  commit: 2cbca122fc5229100e5c8325e65dec478c9ad09d
  kind: regression
  fix: d54726dcdd73f0966ae019b97f9885458860b86f
  defect: The new Dockerfile step runs groupadd and useradd for librefang although a step a few lines
    above already creates that group and user. groupadd exits with an error because the group exists,
    so every clean docker build fails.
  location:
  - Dockerfile:67-67
- repo: librefang/librefang
  commit: 3e4ae20223c2eb4ebac890eb63a6067de9d99e2c
  kind: regression
  fix: 15354350c96c27d913d8b459bc22dc71513fecd1
  defect: reload_config takes the tokio config_reload_lock with blocking_write(), which panics when called
    from the async API handlers. The call is moved here from apply_hot_actions, and the commit newly sends
    proxy changes through it by making them a hot action. POST /api/config/reload after a proxy change
    therefore panics and drops the connection instead of returning 200, which fails test_config_reload_hot_reloads_proxy_changes.
  location:
  - crates/librefang-kernel/src/kernel.rs:6129-6133
  - crates/librefang-kernel/src/config_reload.rs:184-187
- repo: librefang/librefang
  commit: 42038f9b5b563ca70ba39d7e09c5b1ebe8863e30
  kind: regression
  fix: 5a075d0b356606cea3e3870599508fc7dac192f0
  defect: The commit leaves unresolved merge conflict markers in the auth middleware's ?token= handling
    and in the update_agent handler. They are not valid Rust, so the librefang-api crate does not compile.
  location:
  - crates/librefang-api/src/middleware.rs:717-755
  - crates/librefang-api/src/routes/agents.rs:3684-3740
- repo: macanderson/stella
  commit: 14f0d5759e2637c89c7d6c31e32f994eb91d243e
  kind: control
- repo: macanderson/stella
  commit: 4309721ebf61731d9c3ce16e9412fb2c316b917e
  kind: control
- repo: macanderson/stella
  commit: 3448d0792a29affdb13662791d8575e4d396da75
  kind: regression
  fix: a3831f89a51452cdfc28350a21ba4a724eeae752
  defect: The commit changes the rusqlite version in Cargo.toml from 0.40 to 0.39, but the SQLite swap
    step in msrv.yml, already in the tree at this commit, rewrites that line with a sed pattern that requires
    version 0.40. The pattern no longer matches, so the step's grep guard exits 1 and the msrv job fails
    on every run before it reaches cargo check.
  location:
  - Cargo.toml:107-107
  - .github/workflows/msrv.yml:70-71
- repo: macanderson/stella
  commit: c091f9e4e590082e7a1520d1a79e1cc15b526276
  kind: regression
  fix: aa014e1f9e42a6117fa5771b14556c57e1e08f23
  defect: The dedup pass of compact() now compares tool results through id_of(call_id) instead of by content,
    and the original_ids map behind it keeps only the last identity for each call_id. When a call_id recurs,
    as with the Gemini and Vertex providers that restart at call_0 on each step, different outputs over
    200 bytes compare equal. Later ones are replaced by the identical-output stub, so the model loses
    that content and is falsely told it appeared earlier.
  location:
  - stella-core/src/compaction.rs:190-193
  - stella-core/src/compaction.rs:208-214
- repo: marcusquinn/aidevops
  commit: 4a454480f865febb46ed7414ad730d71c992af33
  kind: control
- repo: marcusquinn/aidevops
  commit: 2f8e50504a39e8e158bce97beb7f8fb38d6d8c4f
  kind: regression
  fix: d52efae9c766230318977bbc209d5590092def4b
  defect: The commit replaces the correct upstream organisation, anomalyco, with opencode-ai in references
    to OpenCode, including UPSTREAM_REPO in opencode-prompt-drift-check.sh. The prompt drift check, the
    compare link printed by check_opencode_prompt_drift and the documentation links therefore point at
    the wrong repository.
  location:
  - .agents/scripts/opencode-prompt-drift-check.sh:19-19
  - setup-modules/agent-deploy.sh:50-50
  - .agents/prompts/build.txt:1-1
- repo: marcusquinn/aidevops
  commit: 366148ab3b5f3a2ee8ab74f12ef9bb718f684c5f
  kind: regression
  fix: 452a9e4d19b93508b8d89e9d293d80795d773434
  defect: execute_wp_via_ssh hands `bash -lc 'cd "$1" && shift && wp "$@"' _ "$wp_path" "${wp_args[@]}"`
    to ssh as separate arguments, but ssh joins them with spaces into one string for the remote shell,
    so the boundaries between the script and its positional parameters are lost. WP-CLI commands for every
    SSH hosting type (hostinger, closte, hetzner, cloudways, cloudron) silently fail to run as intended.
  location:
  - .agents/scripts/wp-helper.sh:330-332
  - .agents/scripts/wp-helper.sh:337-339
- repo: marcusquinn/aidevops
  commit: 3987b05ee85422fde22aac612c44c453ce7e793d
  kind: regression
  fix: c0bae04cd6b858a5d472346027d74f8e30ac5e1e
  defect: The supervisor-pulse cron entry that setup.sh writes now sets an inline PATH="/usr/local/bin:/usr/bin:/bin",
    which overrides the global crontab PATH kept by _ensure_cron_path. Where node is installed through
    nvm, fnm or volta it is then unreachable, so opencode cannot be launched and the pulse fails to start.
  location:
  - setup.sh:1050-1050
- repo: optave/ops-codegraph-tool
  commit: 5bd2c5140d70703706a9d45000b46c4be2c02e88
  kind: control
- repo: optave/ops-codegraph-tool
  commit: 43a564f13ec21db39aee7da5586cccde42056e22
  kind: regression
  fix: 9ed26b9b71b1e0ba38053427546095d3c4d69a07
  defect: 'fileStat now calls fs.statSync with { bigint: true } and converts the result through BigInt
    arithmetic, an overhead paid for every file during change detection, only to avoid a rare and harmless
    re-hash. No-op rebuilds become slower: their benchmark regression rose from +70% to +108% and failed
    the gate.'
  location:
  - src/domain/graph/builder/helpers.ts:235-236
- repo: optave/ops-codegraph-tool
  commit: 464cf5a64384c0eeb5956bf4c3eaba899c50529f
  kind: regression
  fix: d56f8b2350848e0f0fa090d5fdc98babdb90c646
  defect: The new catch blocks, such as those in backfillTypeMap, parseFilesAuto, resolveImportPath and
    computeConfidence, log `(e as Error).message` without checking that the thrown value is an Error.
    When something else is thrown, for example by the WASM layer, the debug line shows `undefined` instead
    of the cause.
  location:
  - src/domain/parser.ts:577-586
  - src/domain/parser.ts:445-464
  - src/domain/graph/resolve.ts:522-547
- repo: optave/ops-codegraph-tool
  commit: 6bb630d6c4aa418af8524a003691bf7ba8b8c891
  kind: regression
  fix: 19dec3f7e54b1559c26ead356a5d3bfef5269df2
  defect: 'The new workflow steps force CC=clang and CXX=clang++ for Linux x86_64 builds, with comments
    stating that gcc makes the native HCL extractor drop files and that clang gives a working binary.
    That statement is false: builds from both compilers drop .tf files, because the tree-sitter-hcl grammar
    has ABI 15 while the runtime is pinned at ABI 14, so the compiler switch repairs nothing.'
  location:
  - .github/workflows/publish.yml:190-200
  - .github/workflows/build-native.yml:75-84
  - .github/workflows/ci.yml:64-72
- repo: raullenchai/Rapid-MLX
  commit: 060b8bcf6c9a6e90544c05931eaf5a6e192b8648
  kind: control
- repo: raullenchai/Rapid-MLX
  commit: 4b23d92ee493e6615e2c7c6978204993d88d7cfc
  kind: control
- repo: raullenchai/Rapid-MLX
  commit: ac0e9dda48d548ce661301ccee3a299c946196d3
  kind: regression
  fix: a27557336e189b7d9dbdafc9dfc3f2e4725841d6
  defect: The commit takes `</tool_call>` out of the pattern that `sanitize_output` strips, but the Anthropic
    adapter's `_sanitize_reasoning_channel` and the rescue-prefix branch of `_thinking_block_content`
    still use `sanitize_output` on reasoning text instead of `sanitize_reasoning_content`. Reasoning such
    as `x</tool_call>y` that reaches them now keeps the marker in the `thinking` block, where it used
    to become `xy`. The ordinary non-streaming route is still shielded by the earlier cleaning in `AssistantMessage`.
  location:
  - vllm_mlx/api/utils.py:124-129
  - vllm_mlx/api/anthropic_adapter.py:307-308
  - vllm_mlx/api/anthropic_adapter.py:409-411
- repo: raullenchai/Rapid-MLX
  commit: bb08dfb727bb712e77efaa7e550a951e4395ca94
  kind: regression
  fix: d9f0e877064781ff991799699a6012d9eef6a218
  defect: '`HermesToolParser.extract_tool_calls` matches the new `<function><name>...` form in a separate
    pass and appends its results after the calls found in other formats, whatever their position in the
    text. Output holding a named-XML call `a` followed by a `<tool_call>` JSON call `b` is returned as
    [b, a], so the tool calls reach the client in the wrong order.'
  location:
  - vllm_mlx/tool_parsers/hermes_tool_parser.py:281-292
- repo: raullenchai/Rapid-MLX
  commit: dcf4f47b7d6cfe59465e0e5ec2a28ba04dcaba86
  kind: regression
  fix: 8c52b7a7202645ac86690c34e682cde7464d1abb
  defect: '`_cutoff_notice_enabled` now defaults to on, so a generation that hits the token limit mid-reasoning
    gets `REASONING_CUTOFF_SENTINEL` as its message content, and `downstream_output_seen` in `openai_to_responses`
    counts that text as real model output. Non-streaming `/v1/responses` then marks the truncated reasoning
    item `completed` while streaming marks it `incomplete`, which breaks the existing `test_same_output_shape_under_cutoff`.'
  location:
  - vllm_mlx/service/helpers.py:1101-1104
  - vllm_mlx/api/responses_adapter.py:492-499
- repo: rjwalters/kicad-tools
  commit: 23c41ad8d54d19052b0752bdb86dbef7e6484e30
  kind: control
- repo: rjwalters/kicad-tools
  commit: 83e628ed7c21afe8c692b653646b1e7a6eac4948
  kind: regression
  fix: 071961ef26b71ef5e70f92addd9c36e97b2ced2b
  defect: 'The new help text for `--region-parallel` in `route_cmd.main` contains `+55% wall-clock` with
    an unescaped percent sign, which argparse reads as a format specifier. Python 3.14 checks help strings
    in `add_argument`, so every `kct route` run there aborts with `ValueError: badly formed help string`
    before any routing.'
  location:
  - src/kicad_tools/cli/route_cmd.py:5352-5352
- repo: rjwalters/kicad-tools
  commit: cd9823c8b57833c824fa0fab6ac31260d759d800
  kind: regression
  fix: 34ada9b69e8e0acb54028cacfbd1fbf976acc8b8
  defect: The targeted rip-up fallback in `route_all_negotiated` now calls `rip_up_nets` on a partly routed
    net before looking for blockers, yet only reroutes it under `if blocking_nets`. When there are no
    blockers, as on a single-net board, the partial route is removed and never restored, leaving the net
    with no routes and breaking the existing `test_multi_terminal_net_routes_successfully`.
  location:
  - src/kicad_tools/router/core.py:4110-4131
- repo: rjwalters/loom
  commit: 49e0e707bbb74e758f943b857ff4b0e4f4ea0530
  kind: control
- repo: rjwalters/loom
  commit: ee0b52dadc9284a769203f205e6034aa735500f1
  kind: regression
  fix: a2a376a7bfc41c3916099e20d558019f0667bfd0
  defect: In `--print` mode, `run_with_retry` appends the captured CLI output to the terminal's log file
    without checking whether tmux pipe-pane has already written it there, although `tee` also sent that
    output to the pane. Whenever pipe-pane does flush, the output appears in the log twice.
  location:
  - defaults/scripts/claude-wrapper.sh:922-927
