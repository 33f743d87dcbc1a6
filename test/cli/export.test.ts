import { expect } from 'chai';
import { describeDatabases } from '../support/databases';
import { libraryApp } from '../support/library-app';
import { exited, succeeded, useProjects, type UserProject } from '../support/project';

describeDatabases('export', { dialects: ['sqlite'] }, (database) => {
  const create = useProjects();
  let project: UserProject;

  before(() => {
    const { options } = database.scratch;
    // A native driver gets its tables in memory only if the file does not exist yet.
    const unseeded = options.type === 'sqljs' ? options : { ...options, database: 'library.sqlite' };
    project = create(libraryApp(unseeded)).link();
  });

  it("prints a case's state as SQL, with its inputs in comments", async () => {
    const { stdout } = succeeded(await project.cli('export', '--case', 'Books.long'));
    expect(stdout).to.contain('\n-- "Books.long": {}\n');
    expect(stdout).to.match(/\nBEGIN;\nINSERT INTO "author".*\nINSERT INTO "book".*\nCOMMIT;\n$/s);
  });

  it('writes JSON to a file whose name asks for it', async () => {
    succeeded(await project.cli('export', '--case', 'Books.long', '-o', 'out/state.json'));
    const { rows, cases } = JSON.parse(project.read('out/state.json'));
    expect(rows.book.filter(({ pages }: { pages: number }) => pages > 500)).to.have.length(2);
    expect(cases).to.deep.include({ name: 'Books.long', inputs: {} });
  });

  it('prints JSON with --json, which does not go with --format', async () => {
    const { stdout } = succeeded(await project.cli('export', '--case', 'Books.long', '--json'));
    expect(JSON.parse(stdout).cases).to.deep.include({ name: 'Books.long', inputs: {} });
    expect(exited(2, await project.cli('export', '--json', '--format', 'sql')).stderr).to.contain('--format');
  });

  it('replaces an earlier export, and no other file or folder', async () => {
    for (const format of ['json', 'sql', 'json'])
      succeeded(await project.cli('export', '--format', format, '-o', 'out/again'));
    const before = project.read('package.json');
    const { stderr } = exited(2, await project.cli('export', '-o', 'package.json'));
    expect(stderr).to.contain('package.json: This file is not an export');
    expect(project.read('package.json')).to.equal(before);
    expect(exited(2, await project.cli('export', '-o', 'out')).stderr).to.contain('out: This is not a file');
  });

  it('refuses an unknown group', async () => {
    expect(exited(2, await project.cli('export', '--group', '9')).stderr).to.contain('There is no group 9');
  });
});
