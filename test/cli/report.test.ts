import { expect } from 'chai';
import { BANK } from '../report/bank';
import { exited, succeeded, useProjects } from '../support/project';

describe('report', () => {
  const newProject = useProjects();
  const flowsOnly = { tables: BANK.tables, flows: BANK.flows };

  it('solves if need be, writes the page, and replaces it the next time', async () => {
    const project = newProject({ 'model.json': flowsOnly });
    const { stderr } = succeeded(
      await project.cli('report', 'model.json', '--output', 'new/folder/plan.html'),
    );
    expect(stderr).to.include('Wrote new/folder/plan.html.');
    expect(project.read('new/folder/plan.html')).to.include('"reason":"dead path"');

    project.edit('model.json', '"special"', '"rare"');
    succeeded(await project.cli('report', 'model.json', '--output', 'new/folder/plan.html'));
    expect(project.read('new/folder/plan.html')).to.include('pay/known/rare');
  });

  it('still writes the page when a case has no state, and exits 1', async () => {
    const project = newProject({ 'model.json': BANK });
    const { stderr } = exited(1, await project.cli('report', 'model.json'));
    expect(stderr).to.include('"impossible" has no solution');
    expect(project.read('scenarios-report.html')).to.include('"reason":"infeasible"');
  });

  it('leaves alone a file that is not a report', async () => {
    const project = newProject({ 'model.json': flowsOnly, 'index.html': '<!doctype html>Mine' });
    const { stderr } = exited(2, await project.cli('report', 'model.json', '-o', 'index.html'));
    expect(stderr).to.include('index.html: This file is not a report');
    expect(project.read('index.html')).to.equal('<!doctype html>Mine');
  });
});
