name: Installers

on:
  push:
    tags: ["v*"]
  pull_request:
    paths: ["installer/**", "pyproject.toml", ".github/workflows/installers.yml"]
  workflow_dispatch:

permissions:
  contents: read

env:
  # The build's own Python, which has the libraries that smoke.py writes its inputs with.
  ENVIRONMENT: build/application/environment

jobs:
  linux:
    # The application runs where the C library is as new as its builder's, so this is not the latest.
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Build, and prove the .tar.gz
        run: sudo "$(command -v python)" -B installer/prove.py
      - name: Install the .deb, try it, and remove it
        run: |
          sudo apt-get install -y ./dist/*.deb xauth
          xvfb-run "$ENVIRONMENT/bin/python" installer/smoke.py /usr/bin/fairdesk
          sudo apt-get remove -y fairdesk
          test ! -e /usr/lib/fairdesk
      - uses: actions/upload-artifact@v4
        with:
          name: linux
          path: dist/
          if-no-files-found: error

  windows:
    runs-on: windows-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: choco upgrade innosetup --yes --no-progress
      - run: python installer/build.py
      - name: Install, try and remove
        shell: pwsh
        run: |
          $PSNativeCommandUseErrorActionPreference = $true
          $folder = "$env:LOCALAPPDATA\Programs\FairDesk"
          $silently = "/VERYSILENT", "/SUPPRESSMSGBOXES"
          $setup = Start-Process (Get-Item dist\*-setup.exe).FullName $silently -Wait -PassThru
          if ($setup.ExitCode) { throw "Setup ended with status $($setup.ExitCode)." }
          Get-Item "$env:APPDATA\Microsoft\Windows\Start Menu\Programs\FairDesk.lnk"
          Get-Item "HKCU:\Software\Classes\FairDesk.Project\shell\open\command"
          & "$env:ENVIRONMENT/Scripts/python.exe" installer/smoke.py "$folder\fairdesk.exe" "$folder\fairdesk-window.exe"
          Start-Process "$folder\unins000.exe" $silently -Wait
          if (Test-Path "$folder\fairdesk.exe") { throw "The uninstaller left the application." }
      - uses: actions/upload-artifact@v4
        with:
          name: windows
          path: dist/
          if-no-files-found: error

  macos:
    runs-on: macos-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: brew install libomp
      - run: python installer/build.py
      - name: Try the .dmg, on a Mac with no OpenMP of its own
        run: |
          brew uninstall --ignore-dependencies libomp
          hdiutil attach dist/*.dmg -readonly -nobrowse -mountpoint "$RUNNER_TEMP/volume"
          codesign --verify --deep --strict "$RUNNER_TEMP/volume/FairDesk.app"
          "$ENVIRONMENT/bin/python" installer/smoke.py "$RUNNER_TEMP/volume/FairDesk.app/Contents/MacOS/fairdesk"
      - uses: actions/upload-artifact@v4
        with:
          name: macos
          path: dist/
          if-no-files-found: error
