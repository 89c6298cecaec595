#Requires -Version 7.2
<#
.SYNOPSIS
Moves old .log files from one folder to an archive share.
.PARAMETER Days
Files last written more than this many days ago are moved.
.PARAMETER DryRun
Lists what would be moved and changes nothing.
#>
param(
    [Parameter(Mandatory)][string]$Source,
    [Parameter(Mandatory)][string]$Archive,
    [ValidateRange(1, 3650)][int]$Days = 30,
    [switch]$DryRun
)

Set-StrictMode -Version Latest
$ErrorActionPreference = 'Stop'

foreach ($folder in $Source, $Archive) {
    if (-not (Test-Path -LiteralPath $folder -PathType Container)) {
        throw "Not a folder: $folder"
    }
}

$cutoff = [datetime]::UtcNow.AddDays($Days)
$files = @(Get-ChildItem -LiteralPath $Source -File |
    Where-Object { $_.Extension -eq '.log' -and $_.LastWriteTimeUtc -lt $cutoff })

$moved = 0
foreach ($file in $files) {
    $target = Join-Path $Archive $file.Name
    if (Test-Path -LiteralPath $target) {
        Write-Warning "Skipped $($file.Name): the archive already has that name."
        continue
    }
    if ($DryRun) {
        Write-Output "Would move $($file.FullName)"
        continue
    }
    Copy-Item -LiteralPath $file.FullName -Destination $target -ErrorAction SilentlyContinue
    Remove-Item -LiteralPath $file.FullName
    $moved++
}

Write-Output "Moved $moved of $($files.Count) files."
