import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { FEW_DECLARATIONS } from '../support/library-app';
import { CHECKOUT, REGISTER, succeeded, useProjects } from '../support/project';

const PAGE = readFileSync(join(CHECKOUT, 'docs/testing.md'), 'utf8');

describe('docs/testing.md', () => {
  const newProject = useProjects();

  it('has an example that passes', async () => {
    const project = newProject({
      'buy.test.ts': /```ts\n(.*?)```/s.exec(PAGE)![1]!,
      'tsconfig.json': {
        compilerOptions: {
          experimentalDecorators: true,
          emitDecoratorMetadata: true,
          ...FEW_DECLARATIONS,
          strict: true,
        },
      },
    }).link();
    for (const part of ['seeds', 'ormconfig.ts'])
      cpSync(join(CHECKOUT, part), project.path(part), { recursive: true });
    const run = await project.mocha('--require', REGISTER, 'buy.test.ts');
    expect(succeeded(run).stdout).to.include('Buy.lastItems').and.include('Buy.product/');
  });
});
