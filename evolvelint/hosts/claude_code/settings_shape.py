"""The settings whose wrong shape makes Claude Code pass over the whole file. It drops any other bad value alone."""

from __future__ import annotations

from typing import Any

from evolvelint.hosts.configs.shapes import Checked, each

_FLAGS = """
respectGitignore syncClaudeAiSkills syncClaudeAiPlugins wslInheritsWindowsSettings includeCoAuthoredBy
includeGitInstructions enforceAvailableModels enableAllProjectMcpServers disableClaudeAiConnectors disableBundledSkills
disableDirectMcpSkills disableMcpEvents disableAllHooks disableReplyCheck disableAgentView disableRemoteControl
disableWorkflows disableArtifact enableArtifact enableWorkflows workflowKeywordTriggerEnabled disableSkillShellExecution
disableWindowsBashCommandSplit bashEditDiffEnabled respondToBashCommands allowManagedHooksOnly
allowManagedPermissionRulesOnly allowManagedMcpServersOnly allowAllClaudeAiMcps allowClaudeInChromeWithManagedMcp
disableCommandPluginSources disableSideloadFlags allowNestedModelAccessUnderForceLogin forceRemoteSettingsRefresh
skipWebFetchPreflight spinnerTipsEnabled syntaxHighlightingDisabled terminalTitleFromRename alwaysThinkingEnabled
fastMode fastModePerSessionOptIn promptSuggestionEnabled emojiCompletionEnabled showClearContextOnPlanAccept
channelsEnabled prefersReducedMotion autoMemoryEnabled autoDreamEnabled showThinkingSummaries
skipDangerousModePermissionPrompt verbose autoCompactEnabled precomputeCompactionEnabled idleCompaction
switchModelsOnFlag autoContinueAtUsageLimit autoScrollEnabled wheelScrollAccelerationEnabled fileCheckpointingEnabled
showTurnDuration showMessageTimestamps terminalProgressBarEnabled todoFeatureEnabled remoteControlAtStartup
isolatePeerMachines autoUploadSessions inputNeededNotifEnabled agentPushNotifEnabled skipAutoPermissionPrompt
useAutoModeDuringPlan voiceEnabled axScreenReader
"""
_COMMANDS = """
apiKeyHelper customHeadersHelper proxyAuthHelper awsCredentialExport awsAuthRefresh gcpAuthRefresh processWrapper
otelHeadersHelper
"""
_TEXTS = """
$schema attributionProject model prUrlTemplate outputStyle language advisorModel agent minimumVersion
requiredMinimumVersion requiredMaximumVersion downloadsMirrorUrl plansDirectory timeFormat timeZone autoMemoryDirectory
claudeMd pluginTrustMessage
"""
_LISTS = """
fallbackModel availableModels enabledMcpjsonServers disabledMcpjsonServers allowedHttpHookUrls httpHookAllowedEnvVars
pluginSuggestionMarketplaces companyAnnouncements claudeMdExcludes
"""
_SANDBOX_FLAGS = """
enabled failIfUnavailable autoAllowBashIfSandboxed allowUnsandboxedCommands enableWeakerNestedSandbox
allowNestedUserNamespaces allowNewRepositories enableWeakerNetworkIsolation allowAppleEvents
allowManagedExcludedCommandsOnly
"""
_RUNS = {"type!": {"command"}, "command!": str}
_WHOLE = Checked(float, lambda value: value > 0 and value % 1 == 0, "a whole number above 0")
_SOURCES = {"url", "github", "git", "npm", "file", "directory", "skills-dir", "hostPattern", "pathPattern", "settings"}

PERMISSIONS: dict[str, Any] = {
    **each("allow deny ask", list),
    "defaultMode": {"acceptEdits", "auto", "bypassPermissions", "default", "dontAsk", "manual", "plan"},
    **each("disableBypassPermissionsMode disableAutoMode", {"disable"}),
    **each("blockReadsOutsideWorkingDirectories blockWritesOutsideWorkingDirectories", bool),
    **each("denyInsteadOfPrompting webFetchAllowRulesSkipAsk", bool),
    "additionalDirectories": [str],
}
SETTINGS: dict[str, Any] = {
    **each(_FLAGS, bool),
    **each(_TEXTS + _COMMANDS, str),
    **each(_LISTS, [str]),
    **each("cleanupPeriodDays skillListingMaxDescChars", _WHOLE),
    "desktopSessionCleanupPeriodDays": Checked(float, lambda value: value >= 0, "0 or more"),
    "skillListingBudgetFraction": Checked(float, lambda value: 0 < value <= 1, "a number above 0, up to 1"),
    "feedbackSurveyRate": Checked(float, lambda value: 0 <= value <= 1, "a number from 0 to 1"),
    "permissions": PERMISSIONS,
    "env": {},
    "attribution": (bool, {"commit": str, "pr": str, "sessionUrl": bool}),
    "fileSuggestion": _RUNS,
    "statusLine": {**_RUNS, "padding": float, "hideVimModeIndicator": bool},
    "modelOverrides": {"*": str},
    "skillOverrides": {"*": {"on", "name-only", "user-invocable-only", "off"}},
    "enabledPlugins": {"*": (bool, [str])},
    "pluginConfigs": {"*": {}},
    "worktree": {"symlinkDirectories": [str], "sparsePaths": [str], "baseRef": {"fresh", "head"}},
    **each("strictKnownMarketplaces blockedMarketplaces", [{"source!": _SOURCES}]),
    **each("allowedChannelPlugins sshConfigs", [{}]),
    "forceLoginOrgUUID": (str, [str]),
    "spinnerVerbs": {"mode!": {"append", "replace"}, "verbs!": [str]},
    "remote": {"defaultEnvironmentId": str},
    "voice": {"enabled": bool, "mode": {"hold", "tap"}, "autoSubmit": bool},
    "autoMode": {**each("allow soft_deny hard_deny environment", [str]), "classifyAllShell": bool},
    **each("disableAutoMode disableDeepLinkRegistration", {"disable"}),
    **each("parentSettingsBehavior managedSourcesBehavior", {"first-wins", "merge"}),
    "workflowSizeGuideline": {"unrestricted", "small", "medium", "large"},
    "defaultShell": {"bash", "powershell"},
    "feedbackDrafts": {"notify", "quiet", "off"},
    "autoUpdatesChannel": {"latest", "stable", "rc"},
    "tui": {"default", "fullscreen"},
    "daemonColdStart": {"transient", "ask"},
    "defaultView": {"chat", "transcript"},
    "sandbox": {
        **each(_SANDBOX_FLAGS, bool),
        "excludedCommands": [str],
        "ignoreViolations": {"*": [str]},
        "credentials": {},
        "ripgrep": {"command!": str},
        "network": {
            **each("allowedDomains deniedDomains trustGitOverSsh allowUnixSockets allowMachLookup", list),
            **each("strictAllowlist allowManagedDomainsOnly allowAllUnixSockets allowLocalBinding", bool),
            **each("httpProxyPort socksProxyPort", float),
        },
        "filesystem": {**each("denyWrite denyRead", [str]), **each("allowManagedReadPathsOnly disabled", bool)},
    },
}
# With any of these, a file that loads starts a command or lets the agent do more. Variables can do both.
ACTING = (
    *_COMMANDS.split(),
    *("hooks", "statusLine", "subagentStatusLine", "fileSuggestion", "env", "enabledPlugins", "sandbox", "autoMode"),
    *("enableAllProjectMcpServers", "enabledMcpjsonServers", "disableAllHooks", "agent"),
)
