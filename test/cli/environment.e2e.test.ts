import { expect } from 'chai';
import { dataSourceFile, ENTITIES, TSCONFIG } from '../support/library-app';
import { exited, succeeded, useProjects } from '../support/project';

const APP = {
  'package.json': {
    scripts: { start: 'node --env-file=.env.production app.js', test: 'dotenv -e .env.test -- mocha' },
  },
  'tsconfig.json': TSCONFIG,
  '.env.production': 'LIBRARY=real',
  '.env.test': '\uFEFFLIBRARY="for tests"\r\n',
  'ormconfig.ts': `if (process.env.LIBRARY!.length !== 9) throw new Error('Another library');\n${dataSourceFile()}`,
  ...ENTITIES,
};

describe('an env file', () => {
  const create = useProjects();

  it('is found by init in the scripts, and named where a variable is missing', async () => {
    const project = create(APP).link();
    succeeded(await project.cli('init', '--runner', 'node-test'));
    expect(project.read('typeorm-scenarios.config.cjs'))
      .to.contain("envPath: '.env.test'")
      .and.to.contain('boundary: true');
    succeeded(
      await project.node('--import', 'typeorm-scenarios/register', '--test', 'test/author.scenario.test.ts'),
    );

    project.edit('typeorm-scenarios.config.cjs', /envPath.*/, '');
    expect(exited(2, await project.cli('list')).stderr).to.contain('It reads LIBRARY, which is not set.');
    succeeded(await project.cli('list', '--env-path', '.env.test'));
    expect(exited(2, await project.cli('list', '--env-path', '.env')).stderr).to.contain(
      'There is no such env file.',
    );
  });
});
