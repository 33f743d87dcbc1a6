import { expect } from 'chai';
import { CHECKOUT, exited, runIn, succeeded, useProjects } from './project';

describe("this repository's test setup, on a machine with no servers", () => {
  const create = useProjects();
  const databases = JSON.stringify(require.resolve('./databases'));
  const FILES = {
    'empty.test.js': '',
    'plain.test.js': "it('passes', () => {});",
    'server.test.js': `require(${databases}).describeDatabases('server', { dialects: ['mysql'] }, () => it('needs one', () => {}));`,
  };

  function mocha(files: (keyof typeof FILES)[], flags: string[], variables: NodeJS.ProcessEnv = {}) {
    const project = create(FILES);
    const unset = { TEST_POSTGRES_URL: '', TEST_MYSQL_URL: '', TEST_REQUIRE_SERVERS: '' };
    return runIn(CHECKOUT, { ...unset, ...variables }, process.execPath, [
      require.resolve('mocha/bin/mocha.js'),
      ...flags,
      ...files.map((file) => project.path(file)),
    ]);
  }

  const PARALLEL = ['--parallel', '--jobs=2'];

  it("passes with a file that has no tests, and shows a server's tests as pending", async () => {
    const run = await mocha(['empty.test.js', 'plain.test.js', 'server.test.js'], PARALLEL, { CI: 'true' });
    expect(succeeded(run).stdout).to.contain('1 passing').and.contain('1 pending');
  });

  it('fails a run with no tests at all, and says so', async () => {
    for (const flags of [PARALLEL, []]) {
      const run = await mocha(['empty.test.js', 'plain.test.js'], [...flags, '--grep=absent']);
      expect(exited(1, run).stderr).to.contain('This run has no tests');
    }
  });

  it('fails where the servers are required', async () => {
    const run = await mocha(['server.test.js'], [], { TEST_REQUIRE_SERVERS: 'true' });
    expect(exited(1, run).stderr).to.contain('TEST_REQUIRE_SERVERS needs TEST_POSTGRES_URL');
  });
});
