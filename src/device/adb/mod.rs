//! Android devices, through the adb server.
