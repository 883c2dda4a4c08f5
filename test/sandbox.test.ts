// The real sandbox, on scratch files and on servers that the tests start.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { basename, dirname } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { bash, call } from "./support/model.ts";
import { sandboxes, serve, USERS } from "./support/sandbox.ts";
import { scratchFolder, until } from "./support/scratch.ts";
import { uniqueSleep } from "./support/shell.ts";
import { createWorld } from "./support/world.ts";

const start = sandboxes();
const REPOSITORY = "cd project; git init -q; mkdir -p src; echo one >src/a.txt; git add -A; git commit -qm first";
const DEV_SERVER = `node -e 'const s = http.createServer((_, r) => r.end("dev")).listen(process.argv[1] ?? 0, () => fs.writeFileSync("port", "" + s.address().port))'`;
const hasPort = (path: string) => until(() => existsSync(path) && readFileSync(path, "utf8"));
const fetchText = (port: string) =>
  fetch(`http://127.0.0.1:${port}`).then(
    (reply) => reply.text(),
    () => "",
  );

describe.each(USERS)("as $name", (user) => {
  test.each(["/var/tmp", "/tmp"] as const)(
    "writes stay in the project and /tmp, with all of it under %s",
    async (under) => {
      const { run, ask, at } = start(user, { under, files: { "outside/note": "seen" } });
      expect(await ask("protection")).toEqual({ sandbox: "bubblewrap" });
      const name = `${basename(at(""))}.txt`;
      const allowed = await run(`echo a >a && echo b >/tmp/${name} && touch $XDG_CACHE_HOME && cat ../outside/note`);
      expect(allowed).toEqual({ ending: "exited", exitCode: 0, output: "seen" });
      expect(existsSync(`/tmp/${name}`)).toBe(false);
      expect((await run(`cat /tmp/${name}`)).output).toBe("b\n");
      for (const path of ["../outside/x", "~/.bashrc"]) {
        expect((await run(`echo x >${path}`)).remarks).toEqual([expect.stringContaining('escalate: "<that folder>"')]);
        expect(await ask("access", path)).toBe("read");
      }
      expect([await ask("access", "a"), await ask("access", "/tmp/new")]).toEqual(["write", "write"]);
      expect((await run("ln -s ../outside link && echo x >link/x")).exitCode).toBe(1);
      expect(readdirSync(at("outside"))).toEqual(["note"]);
    },
  );

  test("the home folder is never a writable project", async () => {
    for (const cwd of ["home", "."]) {
      const { run, ask, at } = start(user, { cwd, prepare: "git init -q home" });
      expect((await run("ls && touch x")).output).toContain("Read-only");
      expect(await ask("access", "x")).toBe("read");
      await expect(run("true", { escalate: at("home") })).rejects.toThrow("whole home folder");
    }
  });

  test("Cairn's home, credentials and secret variables are hidden, with any escalation", async () => {
    const secrets = [
      "home/.cairn/auth.json",
      "home/.ssh/id",
      "home/.netrc",
      "home/.config/gh/hosts.yml",
      "outside/aws/keys",
    ];
    const { run, ask, at } = start(user, {
      files: {
        ...Object.fromEntries(secrets.map((path) => [path, "canary"])),
        "home/.npmrc": "registry=https://mirror.example/\n//mirror.example/:_authToken=canary",
        "home/.cairn/skills/a.md": "skill ",
        "home/.cairn/out/session/saved.txt": "saved ",
      },
      prepare: "ln -s ../outside/aws home/.aws",
      env: { OPENAI_API_KEY: "canary", DATABASE_URL: "postgres://u:canary@db/x", PLAIN: "plain" },
    });
    const look = `cat ${secrets.map(at).join(" ")} ~/.npmrc /proc/*/environ /proc/*/root${at(secrets[0]!)}; env`;
    for (const escalate of [undefined, "network", at("home/.config"), at("outside")]) {
      const { output } = await run(look, { escalate });
      expect(output).not.toContain("canary");
      expect(output).toMatch(/registry=https:\/\/mirror[^]*PLAIN=plain/);
    }
    for (const path of [...secrets.map(at), "~/.aws/keys", "/proc/self/environ"])
      expect(await ask("access", path)).toBe("hidden");
    await expect(run("true", { escalate: at("home/.ssh") })).rejects.toThrow("No approval");
    await ask("allowReading", at("home/.ssh"));
    expect((await run("cat ~/.ssh/id")).exitCode).toBe(1);
    const saved = "$CAIRN_HOME/out/session/saved.txt";
    expect((await run(`cat $CAIRN_HOME/skills/a.md ${saved}; echo x >${saved}`)).output).toMatch(
      /^skill saved .*Read-only/,
    );
    expect(await ask("access", at("home/.cairn/skills/a.md"))).toBe("locked");
  });

  test("the host's /tmp is out of sight, but for what is allowed", async () => {
    const { run, ask, onHost } = start(user);
    const file = onHost("mktemp --suffix=.cairn-test").trim();
    expect((await run(`cat ${file}`)).exitCode).toBe(1);
    await ask("allowReading", file);
    expect([(await run(`cat ${file}`)).exitCode, await ask("access", file)]).toEqual([0, "read"]);
    onHost(`rm ${file}`);
  });

  test("there is no network, and each escalation grants one thing to one command", async () => {
    const { run, at } = start(user);
    const { url } = await serve((_, response) => response.end("host"));
    const both = `curl -sS ${url}; touch ${at("outside/new/x")} && echo wrote`;
    const withFolder = await run(both, { escalate: at("outside/new") });
    expect(withFolder.output).toMatch(/^curl.*\nwrote\n$/);
    expect((await run(both, { escalate: "network" })).output).toMatch(/^hosttouch.*Read-only/);
    expect((await run(both)).output).not.toMatch(/^host|wrote/m);
    expect((await run(`curl -sS ${url}`)).remarks).toEqual([expect.stringContaining('escalate: "network"')]);
  });

  test("the host's Unix sockets can't be reached, even those that appear later", async () => {
    const { run, at, onHost } = start(user);
    await run("true");
    for (const path of ["outside/s.sock", "project/s.sock"]) {
      await serve((_, response) => response.end("host"), at(path));
      onHost(`test -S ${path}`);
      for (const escalate of [undefined, "network"])
        expect((await run(`curl -s --unix-socket ${at(path)} http://x/`, { escalate })).exitCode).toBe(7);
    }
  });

  test("a command has no powers, and no way into the supervisor or a command that was granted more", async () => {
    const { run, at } = start(user);
    expect((await run("grep CapEff /proc/self/status")).output).toMatch(/\t0+\n/);
    expect((await run("test -w /proc/sys/kernel/hostname")).exitCode).toBe(1);
    const forged = await run(
      'for n in 1 2 3 4 5; do echo "exited $n 0" >/proc/$PPID/fd/1; done; : </proc/$PPID/mem || exit 9',
    );
    expect(forged.exitCode).toBe(9);
    expect((await run("touch /run/cairn/x")).exitCode).toBe(1);
    const { job } = await run("sleep 100", { background: true, escalate: at("outside") });
    await run(`for root in /proc/[0-9]*/root; do touch $root${at("outside/x")}; done; ${job!.stopCommand}`);
    expect(readdirSync(at("outside"))).toEqual([]);
  });

  test("protected files can't be written, deleted or renamed, nor can the folders above them", async () => {
    const files = { "project/a/b/x.test.js": "kept", "project/a/b/x.js": "", "project/spec/y": "kept" };
    const { run, ask, read, onHost } = start(user, { files, prepare: REPOSITORY });
    await run("true");
    for (const glob of ["*.test.js", "spec/**"]) await ask("protect", glob);
    const attempts = ["echo >F", "rm F", "mv F z", "sed -i s/k/x/ F", "chmod 0 F", "ln F z"];
    for (const file of ["a/b/x.test.js", "spec/y"]) {
      for (const attempt of attempts) expect((await run(attempt.replace("F", file))).exitCode, attempt).not.toBe(0);
      expect([read(`project/${file}`), await ask("access", file)]).toEqual(["kept", "locked"]);
    }
    for (const attempt of ["mv a/b a/c", "mv a c", "mv spec c", "touch spec/new"])
      expect((await run(attempt)).remarks, attempt).toEqual([expect.stringContaining("protected")]);
    expect((await run("git mv a/b/x.js src/ && touch a/b/new")).exitCode).toBe(0);
    onHost("cd project/a/b; echo edited >t; mv t x.test.js; echo new >n.test.js");
    expect((await run("echo >a/b/x.test.js || echo >a/b/n.test.js")).exitCode).toBe(1);
  });

  test("a repository's hooks and config are read-only, even after the user replaces them", async () => {
    const prepare = `${REPOSITORY}; git init -q vendor; mkdir .husky; git config core.hooksPath .husky`;
    const { run, ask, read, onHost } = start(user, { prepare });
    const attempts = [
      "echo >>.git/config",
      "touch .git/hooks/pre-commit",
      "touch .husky/pre-commit",
      "mv .git x",
      "mv .git/hooks x",
      "git -C vendor config a.b c",
    ];
    for (const attempt of attempts) expect((await run(attempt)).exitCode, attempt).not.toBe(0);
    onHost("git -C project config alias.mine status");
    expect((await run("git config core.pager x")).remarks).toEqual([expect.stringContaining("git -c")]);
    expect(read("project/.git/config")).toMatch(/\tmine = status\n$/);
    for (const path of [".git/config", ".git/hooks/x", ".husky/x", "new/.git/config"])
      expect(await ask("access", path)).toBe("locked");
    expect((await run("echo /x >.git/commondir")).remarks).toEqual([
      expect.stringContaining("Disarmed .git/commondir"),
    ]);
    expect(onHost("cd project; git status --porcelain")).toBe("?? vendor/\n");
  });

  test("hooks and settings planted in a new repository are disarmed and reported", async () => {
    const { run, read, onHost, at } = start(user);
    const plant = (folder: string) =>
      `git init -q ${folder} && cd ${folder} && git config user.name B && git config core.fsmonitor 'touch ${at("outside/ran")}' &&
       printf '#!/bin/sh\\ntouch ${at("outside/ran")}' >.git/hooks/pre-commit && chmod +x .git/hooks/pre-commit`;
    for (const folder of [".", "deep/er"]) {
      expect((await run(plant(folder))).remarks).toEqual([
        expect.stringMatching(/^Disarmed .*config/),
        expect.stringMatching(/^Disarmed .*pre-commit/),
      ]);
      onHost(`cd project/${folder}; git status; git commit --allow-empty -m x`);
    }
    expect(readdirSync(at("outside"))).toEqual([]);
    onHost("git -C project config alias.mine status");
    expect(await run("git remote add origin https://example.com/x && rm -rf deep")).toEqual({
      ending: "exited",
      exitCode: 0,
      output: "",
    });
    expect(read("project/.git/config")).toMatch(/\tname = B[^]*\n\tmine = status/);
  });

  test("a .git file doesn't open the repository that it names", async () => {
    const { run } = start(user, { prepare: "git init -q outside; echo gitdir: ../outside/.git >project/.git" });
    expect((await run("touch ../outside/.git/x")).exitCode).toBe(1);
  });

  test.each([
    ["a worktree", "git worktree add -q ../tree", "tree"],
    ["a subfolder", "true", "project/src"],
    [
      "a submodule",
      "git clone -q . ../lib; git -c protocol.file.allow=always submodule -q add ../lib lib",
      "project/lib",
    ],
  ])("git commits from %s", async (_, prepare, cwd) => {
    const { run } = start(user, { prepare: `${REPOSITORY}; ${prepare}`, cwd });
    expect((await run("echo x >b && git add b && git commit -qm second && git log --format=%s")).output).toBe(
      "second\nfirst\n",
    );
    expect((await run("git config a.b c")).exitCode).not.toBe(0);
  });

  test("a dev server is reached by later commands and from the host, and outlives a change of mounts", async () => {
    const { run, ask, at } = start(user);
    const { job } = await run(`${DEV_SERVER} &`);
    const port = await hasPort(at("project/port"));
    expect(await until(() => fetchText(port))).toBe("dev");
    await ask("protect", "port");
    expect((await run(`curl -s localhost:${port}; rm port`)).output).toMatch(/^devrm.*busy/);
    expect((await run("pkill -f createServer")).exitCode).toBe(0);
    await ask("jobEnded", job!.id);
    await until(async () => (await fetchText(port)) === "");
  });

  test("a port that is taken on the host is reported, and the host's server is left alone", async () => {
    const { run } = start(user);
    const { port } = new URL((await serve((_, response) => response.end("host"))).url);
    const { remarks } = await run(`${DEV_SERVER} ${port} & until [ -s port ]; do sleep 0.02; done`);
    expect(remarks).toEqual([expect.stringContaining(`Port ${port} is taken`)]);
    expect([(await run(`curl -s localhost:${port}`)).output, await fetchText(port)]).toEqual(["dev", "host"]);
  });

  test("the shell recovers from a command that kills all it can, and closing leaves nothing", async () => {
    const { run, ask } = start(user);
    // Only ever in a namespace of its own, where the first process is the holder's shell.
    expect(await ask("protection")).toEqual({ sandbox: "bubblewrap" });
    expect((await run("grep -q cairn- /proc/1/cmdline && kill -9 -1; sleep 100")).exitCode).toBe(137);
    const { sleep, count } = uniqueSleep();
    await run(`env -i setsid ${sleep} >/dev/null 2>&1 &`);
    await until(count);
    await ask("close");
    expect(count()).toBe(0);
  });

  test("everyday commands just work", async () => {
    const files = {
      "project/package.json": JSON.stringify({ name: "p", version: "1.0.0", scripts: { test: "node --test" } }),
      "project/sum.test.js": 'require("node:test")("sum", () => {});',
      "project/main.c": "int main(void) { return 0; }",
      "project/Makefile": "main: main.c\n",
    };
    const { run } = start(user, { files, prepare: REPOSITORY });
    const commands = [
      "make && ./main",
      "npm test",
      "npm pack --silent && tar xzf p-1.0.0.tgz",
      "git add -A && git commit -qm second",
      "git checkout -qb topic && git mv src/a.txt b.txt && git commit -qm move",
      "echo x >>b.txt && git stash -q && git stash pop -q && git diff && git checkout -q .",
      "git checkout -q - && git merge -q topic && git rebase -q -i HEAD~1 && git tag v1 && git log",
      "git gc -q && git fsck",
      "git worktree add -q wt -b other && git -C wt commit -qm x --allow-empty",
      "git worktree remove wt",
      "git clone -q . /tmp/copy && git init -q fresh",
      "git -C fresh config user.name B && rm -rf fresh",
      'f=$(mktemp) && echo x >"$f" && mv "$f" moved && mktemp -d',
      "sed -i s/one/two/ b.txt && grep -rn two b.txt && find . -name '*.c' | xargs wc -l",
      "diff <(echo a) <(echo a) && echo x >/dev/stderr && head -c9 /dev/urandom >/dev/null",
      "ln -s b.txt link && chmod +x b.txt && cp -a package copy",
      "python3 -c 'import multiprocessing as m; print(m.Pool(2).map(abs, [-1]), m.Manager().list())'",
      "python3 -m venv --without-pip .venv && .venv/bin/python -c 'import pty; pty.openpty()'",
      `node -e 'const s = net.createServer((c) => c.end()).listen("/tmp/s", () => net.connect("/tmp/s").resume().on("end", () => s.close()))'`,
      "sleep 50 & kill $! && ps aux && whoami && df . && date",
      `cat >long <<'E'\n${"x".repeat(200_000)}\nE\ntest -s long`,
    ];
    for (const command of commands) {
      const { exitCode, remarks, output } = await run(command);
      expect({ exitCode, remarks }, `${command.slice(0, 200)}\n${output}`).toEqual({ exitCode: 0 });
    }
  });
});

test("an idle shell doesn't keep Node alive", async () => {
  const { run, child, at } = start(USERS[0]!);
  await run("true");
  child.disconnect();
  await until(() => child.exitCode === 0);
  await until(() => readdirSync(at("home/.cairn/run")).length === 0);
});

describe("the built command", () => {
  test("file tools and commands share a /tmp that survives a resume", async () => {
    const path = `/tmp/${basename(scratchFolder())}.js`;
    const first = [
      call("write", { path, content: "console.log(6 * 7)" }),
      bash(`node ${path} >${path}.out`),
      { text: "Done." },
    ];
    const world = await createWorld([...first, call("read", { path: `${path}.out` })]);
    await world.run(["-p", "Go."]);
    await world.run(["-c", "-p", "Again."]);
    expect(world.requests.at(-1)!.last).toContain("42");
    expect(existsSync(path)).toBe(false);
  });

  test("a command that the user types runs as in their terminal, and opens nothing for the model", async () => {
    const { url } = await serve((_, response) => response.end("reached"));
    const command = `curl -s ${url}; echo " $MY_TOKEN"`;
    const world = await createWorld([bash(command)]);
    world.env.MY_TOKEN = "stand-in";
    const rpc = world.startRpc();
    expect((await rpc.send({ type: "bash", command, excludeFromContext: true })).data.output).toBe(
      "reached stand-in\n",
    );
    await rpc.send({ type: "prompt", message: "Go." });
    await rpc.next("agent_settled");
    expect(world.requests[1]!.prompt).not.toMatch(/reached|stand-in/);
  });

  test("the sandbox is on unless --no-sandbox is given, and the model is told how to ask", async () => {
    const world = await createWorld([bash("touch ../x"), { text: "Done." }, bash("touch ../x")]);
    await world.run(["-p", "Go."]);
    expect(world.requests[1]!.last).toContain("escalate");
    expect(readdirSync(dirname(world.cwd))).not.toContain("x");
    await world.run(["--no-sandbox", "--permissions", "full", "-p", "Go."]);
    expect(readdirSync(dirname(world.cwd))).toContain("x");
  });
});

test("sockets that come and go on the host never keep a command from starting", async () => {
  const { run, at } = start(USERS[0]!, { under: "/var/tmp", files: { "outside/note": "" } });
  let count = 0;
  const churn = setInterval(() => {
    const server = createServer().listen(at(`outside/${++count}.sock`));
    setTimeout(() => server.close(), 12);
  }, 50);
  onTestFinished(() => clearInterval(churn));
  for (let step = 0; count < 15; step++) expect((await run(`echo ${step}`)).output).toBe(`${step}\n`);
});
