import { resolve } from 'node:path';
import type { Command } from 'commander';
import { ensurePlan } from '../project/ensure-plan';
import { shortPath } from '../project/files';
import { replaceFile } from '../project/write-file';
import { OPENING, renderReport } from '../report/html/render';
import { say } from '../terminal/output';
import { hasFailures, summarize } from './summary';
import { EXIT } from './exit';
import { filesArgument, projectCommand, withProject, type Flags } from './options';
import { checkReplaceable } from './output';

/** For naming the conflicts of all the cases that have no state, where no time limit is set. */
const CONFLICT_SECONDS = 20;

export function registerReport(program: Command): void {
  filesArgument(projectCommand(program, 'report', 'write the plan as one HTML page'))
    .option('-o, --output <file>', 'where to write it', 'scenarios-report.html')
    .action((files: string[], flags: Flags & { readonly output: string }) => {
      const file = resolve(flags.output);
      checkReplaceable(file, 'a report', (text) => text.startsWith(OPENING));
      return withProject({ ...flags, files }, {}, async (project) => {
        const plan = await ensurePlan(project, flags);
        const { conflictTexts } = require('../explain/explain') as typeof import('../explain/explain');
        const { minizinc, solver, jobs = project.config.jobs, timeLimit = CONFLICT_SECONDS } = flags;
        const conflicts = await conflictTexts(plan, project.model, {
          minizinc,
          solver,
          jobs,
          timeLimit: timeLimit * 1000,
        });
        const page = renderReport(project.model, plan, BigInt(Date.now()), conflicts);
        replaceFile(file, page, 'the report');
        say(summarize(plan, project.model));
        say(`Wrote ${shortPath(file)}.`);
        if (hasFailures(plan, project.model)) process.exitCode = EXIT.failed;
      });
    });
}
