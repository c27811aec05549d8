@echo off
rem Opens mboe in the browser. This window closes by itself.
if not exist "%~dp0program\pythonw.exe" goto packed
start "" /d "%TEMP%" "%~dp0program\pythonw.exe" -m mboe.cli.windowless
exit /b

:packed
echo Primero haga clic derecho en el archivo ZIP y elija "Extraer todo". Luego abra mboe en la carpeta nueva.
echo First right-click the ZIP file and choose "Extract All". Then open mboe in the new folder.
pause
exit /b 1
