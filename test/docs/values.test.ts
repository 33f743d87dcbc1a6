import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { FEW_DECLARATIONS } from '../support/library-app';
import { CHECKOUT, succeeded, useProjects } from '../support/project';

const PAGE = readFileSync(join(CHECKOUT, 'docs/values.md'), 'utf8');

describe('docs/values.md', () => {
  const newProject = useProjects();

  it('has an entity that is filled as it says, and a command that writes a report', async () => {
    const project = newProject({
      'member.ts': /```ts\n(.*?)```/s.exec(PAGE)![1]!,
      'ormconfig.ts': `import { DataSource } from 'typeorm';
        import { Member } from './member';
        export default new DataSource({ type: 'sqljs', entities: [Member], synchronize: true });`,
      'tsconfig.json': {
        compilerOptions: { experimentalDecorators: true, emitDecoratorMetadata: true, ...FEW_DECLARATIONS },
      },
      'typeorm-scenarios.config.json': { scenarios: 'model.json' },
      'model.json': { cases: [{ name: 'two', steps: [{ search: 'SELECT * FROM member', count: '= 2' }] }] },
    }).link();
    const { states } = JSON.parse(succeeded(await project.cli('solve', '--json')).stdout);
    const [, second] = states[0].rows.member;
    expect(second).to.include({ id: 2, role: 'reader', badge: 'M-1001' });
    expect(second.email).to.match(/@example\./);
    expect(second.settings).to.have.keys('theme');

    succeeded(await project.cli(...(/^npx typeorm-scenarios (.*)$/m.exec(PAGE)![1] ?? '').split(' ')));
    expect(project.read('scenarios-report.html')).to.include('M-1001');
  });
});
