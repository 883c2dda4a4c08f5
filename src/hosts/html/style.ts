export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #fbfaf7; --card: #f1efe9; --line: #dedad0; --text: #24221e; --muted: #6b665c; --active: #24618c;
  --good: #256b38; --warning: #8a5a00; --bad: #b0302a; --added: #dff0dd; --removed: #f9e0dc;
  --mono: ui-monospace, "Cascadia Mono", Menlo, Consolas, monospace;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #191a1b; --card: #242628; --line: #37393c; --text: #e4e2dd; --muted: #9d9b95; --active: #82b8e0;
    --good: #7fc98f; --warning: #e0b35c; --bad: #f08b82; --added: #1f3724; --removed: #432523;
  }
}
* { box-sizing: border-box; }
body {
  max-width: 52rem; margin: 0 auto; padding: 2.5rem 1.25rem 4rem; background: var(--page); color: var(--text);
  font: 16px/1.6 system-ui, "PingFang SC", "Microsoft YaHei", sans-serif; overflow-wrap: anywhere;
}
header { padding-bottom: 1rem; border-bottom: 1px solid var(--line); }
header h1 { margin: 0 0 .25rem; font-size: 1.4rem; line-height: 1.3; }
header p { margin: 0; color: var(--muted); font-size: .85rem; }
a { color: var(--active); }
img { display: block; max-width: 100%; margin: .5rem 0; border-radius: 6px; }
pre, code { font: .85rem/1.5 var(--mono); }
pre { margin: .5rem 0; padding: .7rem .9rem; border-radius: 6px; background: var(--card); white-space: pre-wrap; }
:not(pre) > code { padding: .1em .3em; border-radius: 4px; background: var(--card); }
blockquote { margin: 1rem 0; padding-left: 1rem; border-left: 3px solid var(--line); color: var(--muted); }
table { display: block; overflow-x: auto; border-collapse: collapse; overflow-wrap: normal; }
th, td { padding: .3rem .8rem; border: 1px solid var(--line); }
main :is(h1, h2, h3, h4) { margin: 1.4rem 0 .4rem; font-size: 1.1rem; }
.user { margin: 2rem 0 1rem; padding: .75rem 1rem; border-left: 3px solid var(--active); border-radius: 0 6px 6px 0; background: var(--card); }
.user > p { margin: 0; white-space: pre-wrap; }
.user pre { background: var(--page); }
.by, time { color: var(--muted); font-size: .75rem; }
details { margin: .15rem 0; }
details > :not(summary) { margin-left: 1.1rem; }
summary { color: var(--muted); font-size: .85rem; cursor: pointer; }
summary code, summary > code { padding: 0; background: none; color: var(--text); }
summary b { margin-left: .6em; font-weight: 600; }
.aside { color: var(--muted); font-size: .9rem; }
.notice { margin: .5rem 0; font-size: .9rem; white-space: pre-wrap; }
.outcome { margin: 1rem 0; padding-top: .5rem; border-top: 1px dashed var(--line); font-size: .85rem; font-weight: 600; }
.outcome pre { color: var(--text); }
.diff { padding: .5rem 0; }
.diff span { display: block; min-height: 1.5em; padding: 0 .9rem; }
.added { background: var(--added); }
.removed { background: var(--removed); }
.muted, .gap, .remark { color: var(--muted); }
.active { color: var(--active); }
.good { color: var(--good); }
.warning { color: var(--warning); }
.bad { color: var(--bad); }
`;
