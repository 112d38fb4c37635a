/** The host's colours. The page and its widgets use the same variables, named as MCP Apps names them. */

import type { McpUiStyles, McpUiStyleVariableKey, McpUiTheme } from "@modelcontextprotocol/ext-apps/app-bridge";
import { useLayoutEffect, useState } from "react";

const COLOURS = {
  "--color-background-primary": { light: "#ffffff", dark: "#1c1d20" },
  "--color-background-secondary": { light: "#f7f7f8", dark: "#242529" },
  "--color-background-tertiary": { light: "#ececef", dark: "#313238" },
  "--color-background-inverse": { light: "#1c1d20", dark: "#f1f1f3" },
  "--color-background-danger": { light: "#fdf0ef", dark: "#3b2323" },
  "--color-text-primary": { light: "#1c1d20", dark: "#f1f1f3" },
  "--color-text-secondary": { light: "#5d6069", dark: "#a9acb5" },
  "--color-text-inverse": { light: "#ffffff", dark: "#1c1d20" },
  "--color-text-danger": { light: "#b3261e", dark: "#ff9d95" },
  "--color-text-success": { light: "#17703c", dark: "#7ad69f" },
  "--color-border-primary": { light: "#d3d4d9", dark: "#484a52" },
  "--color-border-secondary": { light: "#e6e6ea", dark: "#34363c" },
  "--color-ring-primary": { light: "#2f62d8", dark: "#8fb0ff" },
} satisfies Partial<Record<McpUiStyleVariableKey, Record<McpUiTheme, string>>>;

const FONTS = {
  "--font-sans": "system-ui, sans-serif",
  "--font-mono": "ui-monospace, SFMono-Regular, Menlo, Consolas, monospace",
};

export function variablesOf(theme: McpUiTheme): McpUiStyles {
  const colours = Object.entries(COLOURS).map(([name, colour]) => [name, colour[theme]]);
  return { ...Object.fromEntries(colours), ...FONTS };
}

export function useTheme() {
  const [theme, setTheme] = useState<McpUiTheme>(matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  useLayoutEffect(() => {
    const { style } = document.documentElement;
    style.colorScheme = theme;
    for (const [name, value] of Object.entries(variablesOf(theme))) style.setProperty(name, value ?? null);
  }, [theme]);
  return [theme, setTheme] as const;
}
