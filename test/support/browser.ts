import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

/** The Chromium on PATH, if there is one. */
export const CHROMIUM = (process.env.PATH ?? '')
  .split(delimiter)
  .flatMap((folder) => ['chromium', 'chromium-browser', 'google-chrome'].map((name) => join(folder, name)))
  .find((path) => existsSync(path));

export function launchBrowser() {
  if (CHROMIUM === undefined) throw new Error('Install chromium, and put it on PATH');
  return chromium.launch({ executablePath: CHROMIUM, args: ['--disable-gpu', '--disable-quic'] });
}

/** A `describe` that is pending where Chromium is missing, except under CI. */
export function describeInBrowser(title: string, body: () => void) {
  (CHROMIUM !== undefined || process.env.CI ? describe : describe.skip)(title, body);
}
