# The further commits of docs/accuracy.md, for `quorum eval --history --cases`.
# Clone each `repo` from GitHub into a folder of that name. The fixes are the maintainers' work.
# `defect` and `location` are model-written from those fixes.
format: 1
cases:
- repo: Kpa-clawbot/CoreScope
  commit: 7e0b904d09194ed35888004cf1b7c9d2906bf1c2
  kind: control
- repo: Kpa-clawbot/CoreScope
  commit: d964c279645e358716ddb1b67e6847ca82de16bc
  kind: regression
  fix: f0da38f435999f76a7646b537582f717846fd47a
  defect: '`syncForRoute` adds a second Filters button to the navbar on the packets page, while the new
    mobile CSS leaves the original `.filter-toggle-btn` in `.filter-bar` visible. At widths of 600px or
    less, users see two Filters buttons that do the same thing.'
  location:
  - public/style.css:903-909
  - public/mobile-page-actions.js:65-71
- repo: Kpa-clawbot/CoreScope
  commit: e6ace95059492912555659e5c08851eadc0ea801
  kind: regression
  fix: dfe383cc51f80136a5c07ee02045ede6f6810ac0
  defect: '`selectNode` now uses `history.replaceState` to set the URL to `#/nodes/<pubkey>`, which is
    also the href of the side panel''s Details link. Clicking that link after selecting a node fires no
    `hashchange`, so the router does not run and the link does nothing.'
  location:
  - public/nodes.js:1054-1054
- repo: Kpa-clawbot/CoreScope
  commit: e9c801b41a8c9f98c1c4defb8ee72d0aa73b7cb1
  kind: regression
  fix: eddca7acdebcc96f0472736acd3025ba2028dab8
  defect: '`initLiveRegionFilter` reads the `/api/observers` response only if it is a top-level array,
    but the endpoint returns an object with an `observers` field. `observerIataMap` stays empty, so once
    any region is selected `packetMatchesRegion` rejects every packet and the live feed and map show no
    traffic.'
  location:
  - public/live.js:1046-1054
- repo: Kpa-clawbot/CoreScope
  commit: f0da38f435999f76a7646b537582f717846fd47a
  kind: regression
  fix: b6e005009cc5af92f3411faae82361c5d5acb543
  defect: 'The mobile rule for `.filter-bar > .filter-toggle-btn` sets `visibility: hidden` on the assumption
    that the button stays clickable for the end-to-end test. Playwright will not click a hidden element,
    so the existing test that clicks this button at a phone viewport to expand the packets filter bar
    fails.'
  location:
  - public/style.css:910-924
- repo: aethersdr/AetherSDR
  commit: 8b842831eae63241cb849d3c753fb24b17036653
  kind: control
- repo: aethersdr/AetherSDR
  commit: e7be1e883ff34408f7948ce928e0b2319e0649ae
  kind: regression
  fix: d2f382f56b5101ce0bcc294d110294226b1e9b87
  defect: '`evaluateDaxTxPolicy` denies `TciTxAudio` requests unless `tciDaxTxSupported` is set, and that
    flag is tied to hosted DAX, although TCI audio comes from a WebSocket and needs no local DAX device.
    On Windows and on Linux without PipeWire, the radio is told `dax=1` but no `dax_tx` stream is created,
    so TCI digital transmissions are silent.'
  location:
  - src/core/DaxTxPolicy.h:128-133
  - src/core/DaxTxPolicy.h:106-116
  - src/core/TciServer.cpp:1239-1240
- repo: asheshgoplani/agent-deck
  commit: 61be6fa292b1b583379ad237ea649267f8c92b59
  kind: control
- repo: gsd-build/gsd-2
  commit: 41edad041ab9a892fa6601dca20c823dd1f7b83c
  kind: control
- repo: librefang/librefang
  commit: 12cc874447b23e2715d96345c520c64edcd8f9ca
  kind: control
- repo: librefang/librefang
  commit: 79a99f3ad59528c7148d3273883d1638d764c9a7
  kind: regression
  fix: b0c294e743d4cb1cafc896a469cba47dd0152620
  defect: The paths that skip a suspended agent, handle a failed WASM or Python agent, or handle an agent-loop
    error give back their token reservation by calling settle_reservation with empty usage. That function
    always increments llm_calls and appends an entry to the burst window, so skipped or failed turns are
    counted as LLM calls and inflate the agent's usage figures, where only successful turns counted before.
  location:
  - crates/librefang-kernel/src/scheduler.rs:315-323
  - crates/librefang-kernel/src/kernel/mod.rs:4799-4800
  - crates/librefang-kernel/src/kernel/mod.rs:5587-5591
- repo: librefang/librefang
  commit: 9ccf2a429b64c089d3adb24b17001600d4909f0e
  kind: regression
  fix: 359a97c64c1d6354f66fd1408bb4f5bf434ee687
  defect: connect_to_peer signs the handshake HMAC with an empty recipient id, while the inbound handshake
    verifies it only against the receiver's real node id. The two never match, so every connection made
    through connect_to_peer, which is how bootstrap_peers are dialled, is rejected with a 403 HMAC authentication
    failure.
  location:
  - crates/librefang-wire/src/peer.rs:284-290
  - crates/librefang-wire/src/peer.rs:622-627
- repo: librefang/librefang
  commit: a391d58172a39714f3ca689bcc91403174b697cd
  kind: regression
  fix: b197f24b8695d63632a26dc70afea5f77be79a0b
  defect: In run(), the closure from tauri::generate_handler! is bound to an unannotated invoke_handler
    variable in each cfg branch and only later passed to the builder. The compiler cannot infer the closure's
    runtime type there, so librefang-desktop fails to build with E0282 on Linux, macOS and Windows.
  location:
  - crates/librefang-desktop/src/lib.rs:307-340
- repo: librefang/librefang
  commit: a4f8b27c4ede1b11caea48769247a8a2cf04328b
  kind: regression
  fix: 34b6c52b7672bd322ac12459ca711135baa2981d
  defect: The new ContentBlock::ImageFile branch of ClaudeCodeDriver::build_prompt puts an @path reference
    in the prompt but, unlike the base64 branch, never gets the file's directory passed through --add-dir.
    Channel images are now saved in a temporary upload directory outside the CLI's working directory,
    so the CLI is denied access and the model cannot see the image.
  location:
  - crates/librefang-runtime/src/drivers/claude_code.rs:207-216
- repo: librefang/librefang
  commit: df419d8bb19ce8bcdbbd8a4228535ca5f8683f1f
  kind: regression
  fix: a6e0c408c729d859572f1f23b14ddd47bf92049b
  defect: The commit adds /api/health/detail to PUBLIC_ROUTES_ALWAYS on the false premise that it returns
    only liveness data. Any caller without credentials can then read operational details such as panic
    and restart counts, agent count, model ids, configuration warnings and budget use, and the existing
    test test_api_health_detail_always_requires_auth fails.
  location:
  - crates/librefang-api/src/middleware.rs:699-706
- repo: macanderson/stella
  commit: 9cfa6ec06546ec3485e3b0bce93163f079506624
  kind: control
- repo: marcusquinn/aidevops
  commit: 8c7f404979737e9693683adf338d28fc1bf4c797
  kind: control
- repo: marcusquinn/aidevops
  commit: 401438c9c89c40b09e2485c78a4c828dedbbab9f
  kind: regression
  fix: f35c2cd509d8df1b075733b409343f7ee2470dcd
  defect: aidevops.sh sets _AIDEVOPS_REAL_HOME with getent passwd whenever it runs as root with SUDO_USER
    set, without the command -v getent guard that approval-helper.sh has. macOS has no getent, so under
    set -euo pipefail the assignment aborts the script before any subcommand runs, and sudo aidevops approve
    fails with 'command not found'.
  location:
  - aidevops.sh:25-26
- repo: marcusquinn/aidevops
  commit: 54dbe6775e50667d08c716f26c91904d1c8bb63c
  kind: regression
  fix: 1915ce1a215f7ed24a5c7847e3fb8751104c3814
  defect: 'The new section of observability.md states as the root cause of the missing Tool.execute spans
    in run mode that AsyncLocalStorageContextManager loses the tracing context across an Effect to Promise
    to Effect boundary. That is false: opencode installs that context manager and passes the tracer context
    through its bridge, and other spans that cross the same bridge are exported. Readers are given a wrong
    diagnosis for a gap whose cause is unknown.'
  location:
  - .agents/reference/observability.md:131-145
- repo: marcusquinn/aidevops
  commit: 88837581a8271dff1d07fee2af413d21a2e9c5c4
  kind: regression
  fix: aa9f9fd403033f4890024205b5926bcd5eec33eb
  defect: _check_quality_tool and _check_markdownlint_tool now capture versions in bare assignments of
    the form version=$(tool --version | head -1), where the pipeline used to be only an argument to print_success.
    Setup runs under set -Eeuo pipefail, so when head closes the pipe before the tool has finished writing,
    the SIGPIPE status 141 fails the assignment and aborts setup.
  location:
  - setup-modules/core.sh:546-546
  - setup-modules/core.sh:564-564
  - setup-modules/core.sh:570-570
- repo: marcusquinn/aidevops
  commit: ac1e6663539a09afdca5e0cfd01379a674614a87
  kind: regression
  fix: 5390631a5b2deff2cf5ec690487bf36feeca568e
  defect: _pulse_is_sourced() was moved into the sourced library pulse-wrapper-cycle.sh, where BASH_SOURCE[0]
    names the library and so never equals $0. It therefore reports 'sourced' even when pulse-wrapper.sh
    is executed directly, main is never called, and the pulse exits silently without doing any work.
  location:
  - .agents/scripts/pulse-wrapper-cycle.sh:316-318
  - .agents/scripts/pulse-wrapper.sh:1464-1473
- repo: marcusquinn/aidevops
  commit: f3573d1531c5f74064f47d3d6f39ac601b049635
  kind: regression
  fix: e77b46e32e59c47303493c8137ad27b8c44a5737
  defect: _install_scheduler_systemd captures the output of _scheduler_systemd_env_lines with command
    substitution, which strips the final newline, and then places StandardOutput= directly after it. In
    the generated service file the Environment=PATH= and StandardOutput= directives end up on one line,
    so systemd does not parse them as intended and the Linux pulse service cannot identify opencode.
  location:
  - setup-modules/schedulers.sh:499-500
  - setup-modules/schedulers.sh:524-524
- repo: optave/ops-codegraph-tool
  commit: 9ce5dfe8d6fced4bf24979cf410d5262f4f2fa36
  kind: control
- repo: optave/ops-codegraph-tool
  commit: f6ea42da003702e270dceadd743ff3369f472caf
  kind: regression
  fix: 362564a855c758bd0912d007fa20aa2393bd80e5
  defect: 'The new comment above findCycles, echoed in the test file, states that differing function-level
    cycle counts between the native and WASM engines are expected and legitimate. That is false: the extra
    cycles WASM reports are wrong results from a bug in its extraction or resolution, and presenting them
    as expected discourages anyone from fixing it.'
  location:
  - src/domain/graph/cycles.ts:7-25
  - tests/graph/cycles.test.ts:151-164
- repo: raullenchai/Rapid-MLX
  commit: afe3856bc3832610d095996589513f09b41a98e4
  kind: control
- repo: raullenchai/Rapid-MLX
  commit: f58e96db3e38aa45ef0ffd23e64804ee9da8a453
  kind: regression
  fix: dc5b1db869f874f6941c0b56032188a5333ad98e
  defect: 'The new test readinessUsesEnsureServing takes the first `}` after the signature of startModel
    as the end of the function, but that brace closes the `first(where: { ... })` closure. The extracted
    text stops before the ensureServing call, so the assertion fails on correct code and the macOS build
    check goes red.'
  location:
  - apps/rapid-mac/Tests/RapidTests/ContentViewReadinessActionTests.swift:28-38
- repo: rjwalters/kicad-tools
  commit: 937426f52ef20e564816f277b0a80fdedc473d8c
  kind: control
