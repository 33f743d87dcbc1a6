import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Model } from '../../model/case';
import type { Plan } from '../../model/plan';
import { DATA_ID } from './page/data';
import { reportOf } from './views';

/** How every report starts, which tells one from a file of the user's. */
export const OPENING = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="generator" content="typeorm-scenarios">`;

/** The build bundles page/ into these. */
function asset(name: 'main.js' | 'main.css'): { text: string; source: string } {
  const root = dirname(require.resolve('typeorm-scenarios/package.json'));
  const text = readFileSync(join(root, 'dist', 'page', name), 'utf8');
  return { text, source: `'sha256-${createHash('sha256').update(text).digest('base64')}'` };
}

/** One page that needs no other file and no network. Users' text reaches it only as JSON. */
export function renderReport(
  model: Model,
  plan: Plan,
  now: bigint,
  conflicts: ReadonlyMap<string, string> = new Map(),
): string {
  const [script, style] = [asset('main.js'), asset('main.css')];
  const data = JSON.stringify(reportOf(model, plan, now, conflicts)).replaceAll('<', '\\u003c');
  return `${OPENING}
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src ${script.source}; style-src ${style.source}">
<title>Scenario report</title>
<style>${style.text}</style>
<body>
<noscript>This report needs JavaScript.</noscript>
<script type="application/json" id="${DATA_ID}">${data}</script>
<script>${script.text}</script>
</body>
</html>
`;
}
