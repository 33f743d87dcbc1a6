import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { TSCONFIG } from '../../support/library-app';
import { succeeded, useProjects } from '../../support/project';

const blocks = readFileSync('docs/entities.md', 'utf8').matchAll(/^```[jt]s\n\/\/ ([\w./-]+)\n([^]*?)^```/gm);

describe('docs/entities.md', () => {
  const create = useProjects();

  it('has examples that give the values that it promises', async () => {
    const project = create({
      ...Object.fromEntries(Array.from(blocks, ([, file = '', code = '']) => [file, code])),
      'package.json': {},
      'tsconfig.json': { compilerOptions: TSCONFIG.compilerOptions },
      'ormconfig.ts': `import { DataSource } from 'typeorm';
        import { Member } from './src/member';
        export default new DataSource({ type: 'sqljs', entities: [Member], synchronize: true });`,
      'model.json': { cases: [{ name: 'one', steps: [{ search: 'SELECT * FROM member', count: '= 1' }] }] },
    }).link();
    const { stdout } = succeeded(await project.cli('solve', '--json', 'model.json'));
    const [member] = JSON.parse(stdout).states[0].rows.member;
    expect(member.email).to.include('@');
    expect(member.age).to.be.within(18, 40);
    expect(member.joinedOn).to.match(/^2020-/);
    expect(member.credit).to.be.within(100, 200);
    expect(member.passwordHash).to.equal('not-a-real-hash');
    expect(member.settings).to.have.keys('theme');
  });
});
