import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { CHECKOUT, UserProject } from '../test/support/project';

/** Drafts the example's services in a copy that has no scenarios and no tests, and gives that copy's folder. */
export function draftExample(): string {
  const project = new UserProject().link('mocha');
  process.once('exit', () => project.remove());
  for (const path of ['ormconfig.ts', 'tsconfig.json', 'seeds/entities', 'seeds/services'])
    cpSync(join(CHECKOUT, path), project.path(path), { recursive: true });
  project.write({
    'package.json': {},
    'typeorm-scenarios.config.json': { scenarios: 'seeds/scenarios/*.ts', boundary: true },
    // Drafted tests go beside the project's own.
    'seeds/tests/clock.test.ts': '',
  });
  const services = readdirSync(join(CHECKOUT, 'seeds/tests')).map(
    (test) => `seeds/services/${test.replace('.test', '')}`,
  );
  const began = performance.now();
  const command = [join(CHECKOUT, 'dist/src/cli/main.js'), 'draft', ...services, '--runner', 'mocha'];
  execFileSync(process.execPath, command, { cwd: project.root, stdio: 'inherit' });
  console.log(`Drafted in ${Math.round((performance.now() - began) / 1000)} seconds.`);
  rmSync(project.path('seeds/tests/clock.test.ts'));
  return project.root;
}
