import './tuning';
import { existsSync } from 'node:fs';
import { InputError } from '../model/problem';
import { ensurePlan } from '../project/ensure-plan';
import { blockingMigrations } from '../project/migrations';
import { suiteOf, type Project } from '../project/project';
import { flushAndExit, reportError } from './exit';
import { withProject } from './options';

// The program that tests run to bring their plan up to date. Its one argument is the config file, if there is one.

async function solve(project: Project): Promise<void> {
  const { dataSource } = suiteOf(project);
  const pending = await blockingMigrations(dataSource);
  // Runners need a first plan to list a flow's paths. The tests solve it again once they have run the migrations.
  const isProvisional = dataSource.options.migrationsRun && !existsSync(project.config.plan);
  if (pending.length > 0 && !isProvisional) throw new InputError(pending);
  await ensurePlan(project, {});
}

void withProject({ files: [], config: process.argv[2] }, { wholePlan: true }, solve)
  .catch((error: unknown) => (process.exitCode = reportError(error, false)))
  .then(flushAndExit);
