// Remakes docs/report.png from the example application. Run it with `npm run docs:screenshot`.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { launchBrowser } from '../support/browser';
import { CHECKOUT } from '../support/project';

const CASE = /^Buy\.product.*\/at daily limit$/;

async function shoot(folder: string) {
  const report = join(folder, 'report.html');
  execFileSync(process.execPath, ['dist/src/cli/main.js', 'report', '--output', report], { cwd: CHECKOUT });
  const browser = await launchBrowser();
  try {
    const page = await browser.newPage({ viewport: { width: 1320, height: 860 } });
    await page.goto(pathToFileURL(report).href);
    await page.locator('nav').getByRole('link', { name: CASE }).first().click();
    await page.locator('tr.hit').first().waitFor();
    await page.screenshot({ path: join(CHECKOUT, 'docs/report.png') });
  } finally {
    await browser.close();
  }
}

const folder = mkdtempSync(join(tmpdir(), 'scenarios-report-'));
void shoot(folder).finally(() => rmSync(folder, { recursive: true }));
