import absent;       // error: E0122
import modules.area; // error: E0123
