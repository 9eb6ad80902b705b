; For Inno Setup 6.3 or later. build.py defines Version and Application, the folder that PyInstaller made.

[Setup]
; Windows knows an upgrade from another program by this: never change it.
AppId=FairDesk
AppName=FairDesk
AppVersion={#Version}
DefaultDirName={autopf}\FairDesk
PrivilegesRequired=lowest
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
; Windows 10 1809, the oldest that Qt 6 supports.
MinVersion=10.0.17763
DisableProgramGroupPage=yes
ChangesAssociations=yes
UninstallDisplayIcon={app}\fairdesk-window.exe
SolidCompression=yes
WizardStyle=modern

[Languages]
Name: "en"; MessagesFile: "compiler:Default.isl"
Name: "fr"; MessagesFile: "compiler:Languages\French.isl"

[CustomMessages]
en.Project=FairDesk project
fr.Project=Projet FairDesk

[Tasks]
Name: "desktopicon"; Description: "{cm:CreateDesktopIcon}"; GroupDescription: "{cm:AdditionalIcons}"

[InstallDelete]
; An older version's libraries must not be found beside the new ones.
Type: filesandordirs; Name: "{app}\_internal"

[Files]
Source: "{#Application}\*"; DestDir: "{app}"; Flags: ignoreversion recursesubdirs createallsubdirs

[Icons]
Name: "{autoprograms}\FairDesk"; Filename: "{app}\fairdesk-window.exe"; WorkingDir: "{userdocs}"
Name: "{autodesktop}\FairDesk"; Filename: "{app}\fairdesk-window.exe"; WorkingDir: "{userdocs}"; Tasks: desktopicon

[Registry]
Root: HKA; Subkey: "Software\Classes\.fairdesk"; ValueType: string; ValueData: "FairDesk.Project"; Flags: uninsdeletevalue uninsdeletekeyifempty
Root: HKA; Subkey: "Software\Classes\FairDesk.Project"; ValueType: string; ValueData: "{cm:Project}"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\FairDesk.Project\DefaultIcon"; ValueType: string; ValueData: "{app}\fairdesk-window.exe,0"
Root: HKA; Subkey: "Software\Classes\FairDesk.Project\shell\open\command"; ValueType: string; ValueData: """{app}\fairdesk-window.exe"" ""%1"""

[Run]
Filename: "{app}\fairdesk-window.exe"; Description: "{cm:LaunchProgram,FairDesk}"; Flags: nowait postinstall skipifsilent
