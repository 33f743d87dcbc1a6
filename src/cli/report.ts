import { existsSync, mkdirSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { Command } from 'commander';
import writeFileAtomic from 'write-file-atomic';
import { InputError } from '../model/problem';
import { ensurePlan } from '../project/ensure-plan';
import { readText, shortPath } from '../project/files';
import { OPENING, renderReport } from '../report/html/render';
import { say } from '../report/terminal';
import { hasFailures, summarize } from '../report/terminal-summary';
import { EXIT } from './exit';
import { filesArgument, projectCommand, withProject, type Flags } from './options';

function checkReplaceable(file: string): void {
  const text = existsSync(file) ? readText(file).replaceAll('\r', '') : '';
  if (text === '' || text.startsWith(OPENING)) return;
  const cause = 'This file is not a report, so it is not replaced.';
  throw new InputError([
    { place: { file: shortPath(file) }, cause, fix: 'Give another name with --output.' },
  ]);
}

export function registerReport(program: Command): void {
  filesArgument(projectCommand(program, 'report', 'write the plan as one HTML page'))
    .option('-o, --output <file>', 'where to write it', 'scenarios-report.html')
    .action((files: string[], flags: Flags & { readonly output: string }) => {
      const file = resolve(flags.output);
      checkReplaceable(file);
      return withProject({ ...flags, files }, {}, async (project) => {
        const plan = await ensurePlan(project, flags);
        const page = renderReport(project.model, plan, BigInt(Date.now()));
        mkdirSync(dirname(file), { recursive: true });
        writeFileAtomic.sync(file, page);
        say(summarize(plan, project.model));
        say(`Wrote ${shortPath(file)}.`);
        if (hasFailures(plan, project.model)) process.exitCode = EXIT.failed;
      });
    });
}
